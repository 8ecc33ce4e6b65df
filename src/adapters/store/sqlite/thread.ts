// SQLite blocks while it flushes or waits for a lock. On a thread of its own, that cannot delay an answer.
import { parentPort, workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { errorCode, messageOf } from '../../../lib/errors.js';
import type { SqlStatement } from '../sql/dialect.js';
import { endsInCommit, SqliteStatements } from './statements.js';

export interface SqliteFile {
  path: string;
  cacheKib: number;
}

/** Rows travel as JSON, which is quicker to copy than objects with named fields. */
export type StatementResult = { rows: string } | { message: string; code: string };

const BUSY_TIMEOUT_MS = 3000;

const { path, cacheKib } = workerData as SqliteFile;
let statements: SqliteStatements | undefined;

parentPort?.on('message', (message: SqlStatement[] | 'close') => {
  if (message !== 'close') {
    parentPort?.postMessage(run(message));
    return;
  }
  statements?.database.close();
  parentPort?.close();
});

function run(batch: SqlStatement[]): StatementResult {
  try {
    statements ??= new SqliteStatements(open());
    return { rows: JSON.stringify(statements.run(batch)) };
  } catch (error) {
    // The next transaction may already be on its way.
    if (endsInCommit(batch) && statements?.database.inTransaction) statements.database.exec('rollback');
    const where = statements ? '' : ` (${path})`;
    return { message: messageOf(error) + where, code: errorCode(error) };
  }
}

function open(): Sqlite.Database {
  const opened = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS, fileMustExist: true });
  try {
    opened.pragma('journal_mode = WAL');
    opened.pragma('synchronous = FULL');
    // Without it, macOS reports a flush that the drive has only cached.
    opened.pragma('fullfsync = ON');
    // Most checkpoints are made before this, by another connection.
    opened.pragma('wal_autocheckpoint = 16000');
    opened.pragma(`cache_size = -${cacheKib}`);
    return opened;
  } catch (error) {
    opened.close();
    throw error;
  }
}
