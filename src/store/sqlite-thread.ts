// SQLite blocks while it flushes or waits for a lock. On a thread of its own, that cannot delay an answer.
import { parentPort, workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../input/input-error.js';
import { errorCode } from './dialect.js';

export interface Statement {
  sql: string;
  parameters: readonly unknown[];
}

export type StatementResult = { rows: unknown[] } | { message: string; code: string };

const BUSY_TIMEOUT_MS = 3000;

let database: Sqlite.Database | undefined;

parentPort?.on('message', (statement: Statement | 'close') => {
  if (statement !== 'close') {
    parentPort?.postMessage(run(statement));
    return;
  }
  database?.close();
  parentPort?.close();
});

function run({ sql, parameters }: Statement): StatementResult {
  try {
    database ??= open(workerData as string);
    const statement = database.prepare(sql);
    if (statement.reader) return { rows: statement.all(parameters) };
    statement.run(parameters);
    return { rows: [] };
  } catch (error) {
    const where = database ? '' : ` (${workerData as string})`;
    return { message: messageOf(error) + where, code: errorCode(error) };
  }
}

function open(path: string): Sqlite.Database {
  const opened = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    opened.pragma('journal_mode = WAL');
    opened.pragma('synchronous = FULL');
    // Without it, macOS reports a flush that the drive has only cached.
    opened.pragma('fullfsync = ON');
    return opened;
  } catch (error) {
    opened.close();
    throw error;
  }
}
