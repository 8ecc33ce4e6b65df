// Closing takes two steps, so that nobody closes a discrepancy that was not counted for them.
import type { OpenDiscrepancy } from '../../adapters/store/statements/discrepancy-store.js';
import type { ClosingReport, DiscrepancySelection } from '../../domain/views/reports.js';
import type { Attribution } from '../../engine/records/attribution.js';
import { md5 } from '../../lib/digest.js';
import { chunksOf } from '../../lib/pages.js';
import { InputError, RefusedError } from '../../lib/reasons/errors.js';
import { sumOf } from '../../lib/sums.js';
import type { ServiceContext } from '../operations/context.js';
import { discrepancyFilterOf, type OpenDiscrepancyQuery } from './discrepancies.js';

/** Orders wait behind each of these commits on SQLite. */
const CLOSED_PER_COMMIT = 1000;

export async function selectDiscrepancies(
  context: ServiceContext,
  query: OpenDiscrepancyQuery,
): Promise<DiscrepancySelection> {
  const selected = await openMatching(context, query);
  const amounts = selected.flatMap(({ amountFen }) => amountFen ?? []);
  return {
    count: selected.length,
    lossFen: sumOf(amounts, (fen) => Math.min(fen, 0)),
    gainFen: sumOf(amounts, (fen) => Math.max(fen, 0)),
    withoutAmount: selected.length - amounts.length,
    confirm: digestOf(selected),
  };
}

/** `confirm` is the selection's. Only discrepancies that are named by id may go without. */
export async function closeDiscrepancies(
  context: ServiceContext,
  query: OpenDiscrepancyQuery,
  { confirm, ...attribution }: Attribution & { confirm?: string },
): Promise<ClosingReport> {
  if (confirm === undefined && !query.id) throw new InputError({ code: 'selection-unconfirmed' });
  const selected = await openMatching(context, query);
  if (confirm !== undefined && confirm !== digestOf(selected))
    throw new RefusedError({ code: 'selection-changed' });

  const report: ClosingReport = { closed: [], notOpen: [], changed: [] };
  const outcomes = new Map<string, keyof ClosingReport>();
  for (const chunk of chunksOf(selected, CLOSED_PER_COMMIT))
    for (const [id, outcome] of await context.store.discrepancies.close(chunk, attribution))
      outcomes.set(id, outcome);
  for (const id of new Set(query.id ?? selected.map((one) => one.id)))
    report[outcomes.get(id) ?? 'notOpen'].push(id);
  return report;
}

async function openMatching(
  context: ServiceContext,
  query: OpenDiscrepancyQuery,
): Promise<OpenDiscrepancy[]> {
  return context.store.discrepancies.open(await discrepancyFilterOf(context, query));
}

function digestOf(selected: OpenDiscrepancy[]): string {
  return md5(JSON.stringify(selected)).slice(0, 12);
}
