import { Worker } from 'node:worker_threads';
import { messageOf } from '../../../lib/errors.js';
import { packageFile } from '../../../lib/manifest.js';
import type { SqlStatement } from '../sql/dialect.js';
import type { SqliteFile, StatementResult } from './thread.js';

const THREAD_ENDED = 'SQLITE_THREAD_ENDED';

/** One SQLite connection, on its own thread. Once that ends every statement fails, so none escapes its transaction. */
export class SqliteConnection {
  private readonly thread: Worker;
  private readonly exited: Promise<unknown>;
  private readonly awaited: ((result: StatementResult) => void)[] = [];
  private ending: StatementResult | undefined;

  constructor(file: SqliteFile) {
    this.thread = new Worker(packageFile('dist/bin/sqlite-thread.js'), {
      workerData: file,
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    this.thread.on('message', (result: StatementResult) => this.awaited.shift()?.(result));
    this.thread.on('error', (error) => this.end(messageOf(error)));
    this.exited = new Promise((resolve) => this.thread.on('exit', resolve)).then(() =>
      this.end('the connection is closed'),
    );
  }

  async run(statements: SqlStatement[]): Promise<unknown[][]> {
    const result =
      this.ending ??
      (await new Promise<StatementResult>((resolve) => {
        this.awaited.push(resolve);
        this.thread.postMessage(statements);
      }));
    if ('rows' in result) return JSON.parse(result.rows) as unknown[][];
    throw Object.assign(new Error(result.message), { code: result.code });
  }

  async close(): Promise<void> {
    this.thread.postMessage('close');
    await this.exited;
  }

  private end(message: string): void {
    const ending = (this.ending ??= { message, code: THREAD_ENDED });
    for (const resolve of this.awaited.splice(0)) resolve(ending);
  }
}
