import pLimit from 'p-limit';
import type { Connection } from '../sql/dialect.js';
import { SqliteConnection } from './connection.js';
import { endsInCommit } from './statements.js';
import type { SqliteFile } from './thread.js';

/** Lends one connection to one user at a time. It is opened on first use, and again after a fault. */
export class SharedConnection {
  private readonly turns = pLimit(1);
  private current: SqliteConnection | undefined;
  private isClosed = false;

  constructor(private readonly file: SqliteFile) {}

  acquire(): Promise<Connection> {
    return new Promise((lend, reject) => {
      this.turns(() => new Promise<void>((release) => lend(this.loan(release)))).catch(reject);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.current?.close();
  }

  /** It ends as soon as a commit is on its way, so that the next transaction can be sent while that one is flushed. */
  private loan(release: () => void): Connection {
    if (this.isClosed) throw new Error('it has been closed');
    const connection = (this.current ??= new SqliteConnection(this.file));
    let isOver = false;
    return {
      run(statements) {
        // Only a rollback can follow, and the thread has made it. Here it would end somebody else's transaction.
        if (isOver) return Promise.resolve([]);
        const running = connection.run(statements);
        isOver = endsInCommit(statements);
        if (isOver) release();
        return running;
      },
      release,
      destroy: () => {
        if (this.current === connection) this.current = undefined;
        void connection.close().then(release);
      },
    };
  }
}
