// The SQL of the guard. Each function is one step of a transaction.
import { sql } from 'kysely';
import { OrderStatus } from '../../../domain/orders/status.js';
import type { Doubt } from '../../../engine/records/database-trust.js';
import { readState, type DatabaseState } from '../sql/database-state.js';
import type { Session } from '../sql/session.js';
import type { CommitCountRow, DatabaseRow } from '../sql/tables.js';
import type { CommitCount } from './vouching.js';

/**
 * This process's count, unless it is behind the witness, or another node has taken the process for dead and will never
 * ask for that witness. Written out, since every commit of an order runs it.
 */
const INTACT_COUNT = 'id = ? and at_work = 1 and commits >= ?';

type OwnCount = Pick<CommitCount, 'id' | 'witnessed'>;

/** By a write, which takes its lock on every server. Whoever joins, leaves or recovers does this first. */
export function lockState(session: Session): Promise<DatabaseState> {
  session.defer(session.sql.updateTable('budan_database').set({ epoch: sql`epoch` }));
  return readState(session);
}

export function updateState(session: Session, changes: Partial<DatabaseRow>): void {
  session.defer(session.sql.updateTable('budan_database').set(changes));
}

export function noteHeartbeat(session: Session, steadyNow: number): void {
  session.defer(
    session.sql
      .updateTable('budan_database')
      .set({ worked_at: steadyNow })
      .where('worked_at', '<', steadyNow),
  );
}

export async function readCounts(session: Session, which: 'all' | 'at-work'): Promise<CommitCount[]> {
  const all = session.sql.selectFrom('budan_commit_counts').selectAll();
  return (await session.run(which === 'all' ? all : all.where('at_work', '=', 1))).map(toCount);
}

/** A row of that id is there already if an earlier try was in doubt, and had landed. */
export function addCount(session: Session, count: CommitCount): void {
  const row = toRow(count);
  session.defer(
    session.dialect.insert('budan_commit_counts', [row], Object.keys(row) as (keyof CommitCountRow)[]),
  );
}

export function saveDoubt(session: Session, id: string, { beforeEpoch, since }: Doubt): void {
  const doubt = { doubt_before: beforeEpoch, doubt_since: since };
  session.defer(session.sql.updateTable('budan_commit_counts').set(doubt).where('id', '=', id));
}

export function retire(session: Session, counts: { id: string }[]): void {
  for (const { id } of counts)
    session.defer(session.sql.updateTable('budan_commit_counts').set({ at_work: 0 }).where('id', '=', id));
}

export function deleteCountsBefore(session: Session, epoch: number): void {
  session.defer(
    session.sql.deleteFrom('budan_commit_counts').where('at_work', '=', 0).where('epoch', '<', epoch),
  );
}

/** Fails the transaction unless the count is intact. Reads it as it stands at the commit, with no trip of its own. */
export function countCommit(
  session: Session,
  { id, witnessed }: OwnCount,
  steadyNow: number,
  onCounted: (commits: number | undefined) => void,
): void {
  session.defer({
    sql: `update budan_commit_counts set commits = commits + 1, witnessed = ?, seen_at = ? where ${INTACT_COUNT}`,
    parameters: [witnessed, steadyNow, id, witnessed],
    changes: 1,
  });
  session.deferRead(
    { sql: 'select commits from budan_commit_counts where id = ?', parameters: [id] },
    ([row]) => onCounted((row as { commits: number } | undefined)?.commits),
  );
}

export async function isCountIntact(session: Session, { id, witnessed }: OwnCount): Promise<boolean> {
  const query = `select id from budan_commit_counts where ${INTACT_COUNT}`;
  return (await session.execute(query, [id, witnessed])).length > 0;
}

export async function hasOrders(session: Session): Promise<boolean> {
  return (await session.run(session.sql.selectFrom('budan_orders').select('id').limit(1))).length > 0;
}

/** Whether an unsold card, or an order without a result, is of an epoch in this range. Not through the order's record, which a dump loads later. */
export async function hasAnythingToDoubt(
  session: Session,
  fromEpoch: number,
  beforeEpoch: number,
): Promise<boolean> {
  const open = session.sql
    .selectFrom('budan_orders')
    .select('id')
    .where('status', 'in', [OrderStatus.RECEIVED, OrderStatus.CHARGING])
    .where('epoch', '>=', fromEpoch)
    .where('epoch', '<', beforeEpoch);
  const unsold = session.sql
    .selectFrom('budan_stored_cards')
    .select('id')
    .where('state', '=', 'stock')
    .where('epoch', '>=', fromEpoch)
    .where('epoch', '<', beforeEpoch);
  const found = await Promise.all([session.run(open.limit(1)), session.run(unsold.limit(1))]);
  return found.flat().length > 0;
}

function toCount(row: CommitCountRow): CommitCount {
  return {
    id: row.id,
    process: row.process,
    isNode: row.is_node === 1,
    epoch: row.epoch,
    isAtWork: row.at_work === 1,
    commits: row.commits,
    witnessed: row.witnessed,
    seenAt: row.seen_at,
    doubt: { beforeEpoch: row.doubt_before, since: row.doubt_since },
    attests: JSON.parse(row.attests) as string[],
  };
}

function toRow(count: CommitCount): CommitCountRow {
  return {
    id: count.id,
    process: count.process,
    is_node: Number(count.isNode),
    epoch: count.epoch,
    at_work: Number(count.isAtWork),
    commits: count.commits,
    witnessed: count.witnessed,
    seen_at: count.seenAt,
    doubt_before: count.doubt.beforeEpoch,
    doubt_since: count.doubt.since,
    attests: JSON.stringify(count.attests),
  };
}
