// What budan asks of a MySQL server before it relies on it.
import { errorCode } from '../../../lib/errors.js';
import { InputError } from '../../../lib/reasons/errors.js';
import type { Reason } from '../../../lib/reasons/reason.js';
import type { SqlRunner } from '../sql/dialect.js';

const OLDEST_MARIADB = '10.6';

interface Durability {
  flushing: unknown;
  hasBinlog: unknown;
  syncBinlog: unknown;
  format: unknown;
}

export async function checkServer(session: SqlRunner): Promise<void> {
  const version = String(await selectValue(session, 'version()'));
  const isOldMariadb =
    version.includes('MariaDB') && version.localeCompare(OLDEST_MARIADB, 'en', { numeric: true }) < 0;
  if (isOldMariadb || !(await hasSkipLocked(session)) || (await collationOf(session)) === undefined)
    throw new InputError(
      `the database server is ${version}; budan needs MySQL 8.0.17 or MariaDB 10.6, or later`,
    );
}

export async function unfitness(session: SqlRunner): Promise<Reason | undefined> {
  const [row] = await session.execute(
    `select @@global.innodb_flush_log_at_trx_commit as flushing, @@global.log_bin as hasBinlog,
      @@global.sync_binlog as syncBinlog, @@global.binlog_format as format`,
  );
  const { flushing, hasBinlog, syncBinlog, format } = row as Durability;
  const isLogged = Number(hasBinlog) === 1;
  const settings: Reason[] = [];
  const wrong = (name: string, value: unknown): unknown =>
    settings.push({ code: 'wrong-setting', name, value: String(value) });
  // MariaDB's 3 flushes even more often.
  if (![1, 3].includes(Number(flushing))) wrong('innodb_flush_log_at_trx_commit', flushing);
  if (isLogged && Number(syncBinlog) !== 1) wrong('sync_binlog', syncBinlog);
  if (isLogged && format === 'STATEMENT') settings.push({ code: 'statement-binlog' });
  return settings.length > 0 ? { code: 'not-durable', settings } : undefined;
}

/** utf8mb4_bin ignores trailing spaces, and MySQL and MariaDB name the collation that does not differently. */
export async function collationOf(session: SqlRunner): Promise<string | undefined> {
  const collation = await selectValue(
    session,
    "(select max(collation_name) from information_schema.collations where collation_name in ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin'))",
  );
  return typeof collation === 'string' ? collation : undefined;
}

export async function selectValue(session: SqlRunner, expression: string): Promise<unknown> {
  const [row] = (await session.executeAlone(`select ${expression} as value`)) as { value: unknown }[];
  return row?.value;
}

async function hasSkipLocked(session: SqlRunner): Promise<boolean> {
  try {
    await session.executeAlone('select 1 from dual for update skip locked');
    return true;
  } catch (error) {
    if (errorCode(error) === 'ER_PARSE_ERROR') return false;
    throw error;
  }
}
