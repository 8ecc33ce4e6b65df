import type { SelectQueryBuilder } from 'kysely';
import { differenceKey, unexplainedOf, type Difference } from '../../../domain/statements/finding.js';
import { countedOf, type Party } from '../../../domain/statements/statement.js';
import { pagesOf } from '../../../lib/pages.js';
import { toDiscrepancy, toDiscrepancyRow } from '../orders/discrepancy-row.js';
import { appendHistory } from '../records/history.js';
import { deleteByIds } from '../records/record-rows.js';
import type { DiscrepancyRow } from '../sql/book-tables.js';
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

  /** The references of the party's open differences, with a statement that showed one of them. */
  async *open(party: Party): AsyncIterable<{ references: string[]; statementId: string }> {
    const pages = pagesOf<Pick<DiscrepancyRow, 'id' | 'request_id' | 'statement_id'>>(PAGE_SIZE, (last) =>
      this.database.select(
        (_, session) =>
          differencesWith(session, party)
            .select(['id', 'request_id', 'statement_id'])
            .where('closure', 'is', null)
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
   * From now on these are all that statements show for those references. One that a person has closed stays closed.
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
  const byKey = new Map(stored.map((row) => [differenceKey(toDifference(row)), row]));
  const closed = stored.filter(({ closure }) => closure !== null).map(toDifference);
  const rows: DiscrepancyRow[] = [];
  for (const difference of differences) {
    const { reference, turnoverFen, discrepancy } = difference;
    const known = byKey.get(differenceKey(difference));
    // One that was stored in format 1 has another id, and keeps it.
    discrepancy.id = known?.id ?? discrepancy.id;
    if (known?.closure) continue;
    discrepancy.amountFen = unexplainedOf(difference, closed);
    if (!known) appendHistory(session, discrepancyEvent(discrepancy), now);
    else if (known.amount_fen === discrepancy.amountFen && known.occurred_at === discrepancy.occurredAt)
      continue;
    const listing = { request_id: reference, statement_id: statementId, turnover_fen: turnoverFen };
    rows.push({ ...toDiscrepancyRow(discrepancy, now), ...listing });
  }
  const foundIds = new Set(differences.map(({ discrepancy }) => discrepancy.id));
  const cleared = stored.filter(({ id, closure }) => closure === null && !foundIds.has(id));
  deleteByIds(
    session,
    'budan_discrepancies',
    cleared.map(({ id }) => id),
  );
  if (rows.length > 0)
    session.defer(session.dialect.insert('budan_discrepancies', rows, ['amount_fen', 'occurred_at']));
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
  };
}
