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
import { discrepancyEvent } from './discrepancy-store.js';
import type { StatedCost } from './plain-matches.js';
import { lockCurrent } from './statement-rows.js';

const PAGE_SIZE = 1000;

interface Scope {
  party: Party;
  references: string[];
  statementId: string;
  counted: ReadonlySet<string>;
}

/** What statements have shown: differences, and the costs that suppliers had not reported. */
export class StatementFindings {
  constructor(private readonly database: Database) {}

  /** The references of the party's open differences and of its closed ones of that time, with a statement that showed one. */
  async *references(
    party: Party,
    closedIn?: DaySpan,
  ): AsyncIterable<{ references: string[]; statementId: string }> {
    const pages = pagesOf<Pick<DiscrepancyRow, 'id' | 'request_id' | 'statement_id'>>(PAGE_SIZE, (last) =>
      this.database.select(
        (_, session) =>
          differencesWith(session, party)
            .select(['id', 'request_id', 'statement_id'])
            .where((where) =>
              where.or([
                where('closure', 'is', null),
                ...given(closedIn, ({ from, until }) => where.between('occurred_at', from, until)),
              ]),
            )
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

/** Each difference is given the id and the amount under which it is stored. */
async function replaceDifferences(
  session: Session,
  { party, references, statementId }: Scope,
  differences: Difference[],
  now: number,
): Promise<void> {
  const stored = await session.run(
    differencesWith(session, party)
      .selectAll()
      .where('request_id', 'in', session.dialect.list(references))
      .orderBy('id')
      .modifyEnd(session.dialect.lockClause('wait')),
  );
  const rowsOf = new Map(
    groupsOf(stored, (row) => [row.request_id]).map((rows) => [rows[0].request_id, rows]),
  );
  const keptIds = new Set<string>();
  const rows: DiscrepancyRow[] = [];
  for (const difference of differences) {
    const { reference, turnoverFen, discrepancy } = difference;
    const ofReference = rowsOf.get(reference) ?? [];
    const known = ofReference.filter((row) => !hasLapsed(row)).map(toDifference);
    const { standing, amountFen } = coverageOf(
      difference,
      known.filter(({ isClosed }) => isClosed),
    );
    const same = known.find((other) => isSameDifference(difference, other));
    // One of format 1 has another id, and keeps it. One that has lapsed keeps this one's.
    discrepancy.id = same?.discrepancy.id ?? freeId(discrepancy.id, ofReference);
    discrepancy.amountFen = amountFen;
    difference.isClosed = same?.isClosed;
    for (const kept of [difference, ...standing]) keptIds.add(kept.discrepancy.id);

    if (!same) appendHistory(session, discrepancyEvent(discrepancy), now);
    else if (
      same.discrepancy.amountFen === amountFen &&
      same.discrepancy.occurredAt === discrepancy.occurredAt
    )
      continue;
    const listing = { request_id: reference, statement_id: statementId, turnover_fen: turnoverFen };
    rows.push({ ...toDiscrepancyRow(discrepancy, now), ...listing });
  }
  if (rows.length > 0)
    session.defer(session.dialect.insert('budan_discrepancies', rows, ['amount_fen', 'occurred_at']));
  clear(
    session,
    stored.filter((row) => !keptIds.has(row.id) && !hasLapsed(row)),
    now,
  );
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
  { sql }: Session,
  { side, name }: Party,
): SelectQueryBuilder<Tables, 'budan_discrepancies', object> {
  const all = sql
    .selectFrom('budan_discrepancies')
    .where('statement_id', 'is not', null)
    .where(side, '=', name);
  return side === 'supplier' ? all : all.where('supplier', 'is', null);
}

function toDifference(row: DiscrepancyRow): Difference {
  return {
    reference: row.request_id ?? '',
    turnoverFen: row.turnover_fen ?? 0,
    discrepancy: toDiscrepancy(row),
    isClosed: row.closure !== null,
  };
}
