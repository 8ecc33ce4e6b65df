// What budan asks of a MySQL server before it relies on it.
import { InputError } from '../input/input-error.js';
import { errorCode } from './dialect.js';
import type { Session } from './session.js';

const OLDEST_MARIADB = '10.6';

interface Durability {
  flushing: unknown;
  hasBinlog: unknown;
  syncBinlog: unknown;
  format: unknown;
}

export async function checkServer(session: Session): Promise<void> {
  const version = String(await selectValue(session, 'version()'));
  const isOldMariadb =
    version.includes('MariaDB') && version.localeCompare(OLDEST_MARIADB, 'en', { numeric: true }) < 0;
  if (isOldMariadb || !(await hasSkipLocked(session)) || (await collationOf(session)) === undefined)
    throw new InputError(
      `the database server is ${version}; budan needs MySQL 8.0.17 or MariaDB 10.6, or later`,
    );
}

export async function unfitness(session: Session): Promise<string | undefined> {
  const [row] = await session.execute(
    `select @@global.innodb_flush_log_at_trx_commit as flushing, @@global.log_bin as hasBinlog,
      @@global.sync_binlog as syncBinlog, @@global.binlog_format as format`,
  );
  const { flushing, hasBinlog, syncBinlog, format } = row as Durability;
  const isLogged = Number(hasBinlog) === 1;
  const faults = [
    // MariaDB's 3 flushes even more often.
    ![1, 3].includes(Number(flushing)) &&
      `innodb_flush_log_at_trx_commit is ${String(flushing)}, and must be 1`,
    isLogged && Number(syncBinlog) !== 1 && `sync_binlog is ${String(syncBinlog)}, and must be 1`,
    isLogged && format === 'STATEMENT' && 'binlog_format is STATEMENT, and must be ROW or MIXED',
  ].filter(Boolean);
  return faults.length > 0 ? `the database server could lose commits: ${faults.join('; ')}` : undefined;
}

/** utf8mb4_bin ignores trailing spaces, and MySQL and MariaDB name the collation that does not differently. */
export async function collationOf(session: Session): Promise<string | undefined> {
  const collation = await selectValue(
    session,
    "(select max(collation_name) from information_schema.collations where collation_name in ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin'))",
  );
  return typeof collation === 'string' ? collation : undefined;
}

export async function selectValue(session: Session, expression: string): Promise<unknown> {
  const [row] = (await session.executeAlone(`select ${expression} as value`)) as { value: unknown }[];
  return row?.value;
}

async function hasSkipLocked(session: Session): Promise<boolean> {
  try {
    await session.executeAlone('select 1 from dual for update skip locked');
    return true;
  } catch (error) {
    if (errorCode(error) === 'ER_PARSE_ERROR') return false;
    throw error;
  }
}
