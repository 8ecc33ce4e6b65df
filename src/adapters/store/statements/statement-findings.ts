import type { SelectQueryBuilder } from 'kysely';
import { coverageOf, isSameDifference } from '../../../domain/statements/closures.js';
import type { Difference } from '../../../domain/statements/finding.js';
import { countedOf, type Party } from '../../../domain/statements/statement.js';
import { md5 } from '../../../lib/digest.js';
import { pagesOf } from '../../../lib/pages.js';
import { groupsOf } from '../../../lib/sums.js';
import type { DaySpan } from '../../../lib/time/zoned-time.js';
import { toDiscrepancy, toDiscrepancyRow } from '../orders/discrepancy-row.js';
import { appendHistory } from '../records/history.js';
import { deleteByIds } from '../records/record-rows.js';
import type { DiscrepancyRow } from '../sql/book-tables.js';
import { given } from '../sql/conditions.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { Tables } from '../sql/tables.js';
import { discrepanciesMatching } from './discrepancy-conditions.js';
import { discrepancyEvent } from './discrepancy-store.js';
import type { StatedCost } from './plain-matches.js';
import { lockCurrent } from './statement-rows.js';

const PAGE_SIZE = 1000;

interface Scope {
  party: Party;
  references: string[];
  statementId: string;
  counted: ReadonlySet<string>;
  /** Those among the references whose earlier lines are gone. What those lines had shown is left as it is. */
  pruned?: ReadonlySet<string>;
}

/** When they occurred, and since when their orders must have changed. */
export type ClosedScope = DaySpan & { changedSince?: number };

/** What statements have shown: differences, and the costs that suppliers had not reported. */
export class StatementFindings {
  constructor(private readonly database: Database) {}

  /** The references of the party's open differences and of some closed ones, with a statement that showed one. */
  async *references(
    party: Party,
    closed: ClosedScope,
  ): AsyncIterable<{ references: string[]; statementId: string }> {
    const { from, until, changedSince } = closed;
    const pages = pagesOf<Pick<DiscrepancyRow, 'id' | 'request_id' | 'statement_id'>>(PAGE_SIZE, (last) =>
      this.database.select(
        (_, session) =>
          differencesWith(session, party)
            .select(['id', 'request_id', 'statement_id'])
            .where((where) => {
              const order = where
                .selectFrom('budan_orders as o')
                .whereRef('o.id', '=', 'budan_discrepancies.order_id');
              const isInScope = where.and([
                where.between('occurred_at', from, until),
                ...given(changedSince, (time) => where(order.select('o.updated_at'), '>=', time)),
              ]);
              return where.or([where('closure', 'is', null), isInScope]);
            })
            .where('id', '>', last?.id ?? '')
            .orderBy('id')
            .limit(PAGE_SIZE),
        'report',
      ),
    );
    for await (const rows of pages)
      yield {
        references: [...new Set(rows.flatMap((row) => row.request_id ?? []))],
        statementId: rows[0]?.statement_id ?? '',
      };
  }

  /** Gives the differences the ids and amounts that `replace` would, and stores nothing. */
  async preview(scope: Scope, differences: Difference[]): Promise<void> {
    if (differences.length === 0) return;
    const stored = await this.database.select((_, session) => storedFor(session, scope), 'report');
    holdAgainst(stored, differences);
  }

  /**
   * From now on these are all that statements show for those references.
   * Resolves to false, with nothing stored, if the statements are no longer those that were `counted`.
   */
  replace(scope: Scope, differences: Difference[], costs: StatedCost[]): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      const current = countedOf(await lockCurrent(session, scope.party));
      if (current.size !== scope.counted.size || [...current].some((id) => !scope.counted.has(id)))
        return false;
      if (scope.references.length > 0) await replaceDifferences(session, scope, differences, now);
      replaceCosts(session, costs);
      return true;
    });
  }
}

async function replaceDifferences(
  session: Session,
  scope: Scope,
  differences: Difference[],
  now: number,
): Promise<void> {
  const stored = await session.run(storedFor(session, scope).modifyEnd(session.dialect.lockClause('wait')));
  const keptIds = holdAgainst(stored, differences);
  const byId = new Map(stored.map((row) => [row.id, row]));
  const rows = differences.flatMap(({ reference, turnoverFen, discrepancy }) => {
    const known = byId.get(discrepancy.id);
    if (!known) appendHistory(session, discrepancyEvent(discrepancy), now);
    else if (known.amount_fen === discrepancy.amountFen && known.occurred_at === discrepancy.occurredAt)
      return [];
    const listing = { request_id: reference, statement_id: scope.statementId, turnover_fen: turnoverFen };
    return { ...toDiscrepancyRow(discrepancy, now), ...listing };
  });
  if (rows.length > 0)
    session.defer(session.dialect.insert('budan_discrepancies', rows, ['amount_fen', 'occurred_at']));

  const restsOnPruned = (row: DiscrepancyRow): boolean =>
    scope.pruned?.has(row.request_id ?? '') === true &&
    toDiscrepancy(row).cause.code !== 'listed-after-pruning';
  clear(
    session,
    stored.filter((row) => !keptIds.has(row.id) && !hasLapsed(row) && !restsOnPruned(row)),
    now,
  );
}

function storedFor(
  session: Session,
  { party, references }: Scope,
): SelectQueryBuilder<Tables, 'budan_discrepancies', DiscrepancyRow> {
  return differencesWith(session, party)
    .selectAll()
    .where('request_id', 'in', session.dialect.list(references))
    .orderBy('id');
}

/** Gives each difference the id and the amount under which it is stored. Returns the ids of all that still hold. */
function holdAgainst(stored: DiscrepancyRow[], differences: Difference[]): Set<string> {
  const rowsOf = new Map(
    groupsOf(stored, (row) => [row.request_id]).map((rows) => [rows[0].request_id, rows]),
  );
  const keptIds = new Set<string>();
  for (const difference of differences) {
    const rows = rowsOf.get(difference.reference) ?? [];
    const known = rows.filter((row) => !hasLapsed(row)).map(toDifference);
    const { standing, closedAs, amountFen } = coverageOf(
      difference,
      known.filter(({ isClosed }) => isClosed),
    );
    // One of format 1 has another id, and keeps it.
    const same = closedAs ?? known.find((other) => !other.isClosed && isSameDifference(difference, other));
    Object.assign(difference.discrepancy, {
      id: same?.discrepancy.id ?? freeId(difference.discrepancy.id, rows),
      amountFen,
    });
    difference.isClosed = closedAs !== undefined;
    for (const kept of [difference, ...standing]) keptIds.add(kept.discrepancy.id);
  }
  return keptIds;
}

/** A closed one stays for the record, but covers nothing from now on, and counts in no sum. */
function clear(session: Session, rows: DiscrepancyRow[], now: number): void {
  deleteByIds(
    session,
    'budan_discrepancies',
    rows.filter(({ closure }) => closure === null).map(({ id }) => id),
  );
  const lapsed = rows.flatMap((row) => {
    const { closed } = toDiscrepancy(row);
    const closure = JSON.stringify({ ...closed, lapsedAt: now });
    return closed ? { ...row, amount_fen: 0, turnover_fen: null, closure } : [];
  });
  if (lapsed.length > 0)
    session.defer(
      session.dialect.insert('budan_discrepancies', lapsed, ['amount_fen', 'turnover_fen', 'closure']),
    );
}

function hasLapsed(row: DiscrepancyRow): boolean {
  return row.turnover_fen === null;
}

function freeId(id: string, rows: DiscrepancyRow[]): string {
  return rows.some((row) => row.id === id) ? freeId(md5(id).slice(0, id.length), rows) : id;
}

function replaceCosts(session: Session, costs: StatedCost[]): void {
  deleteByIds(
    session,
    'budan_stated_costs',
    costs.filter(([, fen]) => fen === null).map(([id]) => id),
  );
  const rows = costs.flatMap(([id, fen]) => (fen === null ? [] : { id, cost_fen: fen }));
  if (rows.length > 0) session.defer(session.dialect.insert('budan_stated_costs', rows, ['cost_fen']));
}

export function differencesWith(
  session: Session,
  { side, name }: Party,
): SelectQueryBuilder<Tables, 'budan_discrepancies', object> {
  return discrepanciesMatching(session, { includeClosed: true, [side]: name }).where(
    'statement_id',
    'is not',
    null,
  );
}

function toDifference(row: DiscrepancyRow): Difference {
  return {
    reference: row.request_id ?? '',
    turnoverFen: row.turnover_fen ?? 0,
    discrepancy: toDiscrepancy(row),
    isClosed: row.closure !== null,
  };
}
