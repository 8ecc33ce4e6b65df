import { z } from 'zod';
import type { DiscrepancyFilter } from '../../adapters/store/statements/discrepancy-conditions.js';
import type { DiscrepancyPage } from '../../adapters/store/statements/discrepancy-store.js';
import { differenceViewOf, type DiscrepancyView } from '../../domain/views/books.js';
import type { DiscrepancyTotals } from '../../domain/views/reports.js';
import { commaSeparated, identifier, oneOf, oneOrMany, truth } from '../../lib/input/fields.js';
import { DISCREPANCY_KINDS } from '../../lib/reasons/discrepancy-kinds.js';
import { InputError } from '../../lib/reasons/errors.js';
import { sumOf, sumsOf } from '../../lib/sums.js';
import { calendarDay, spanOfDays } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';
import { refuseUnknownName } from '../operations/selection.js';
import { tallyDiscrepancies } from './unexplained.js';

const CURSOR = /^(\d{1,15})-(.+)$/;

/** How a person selects open discrepancies. */
export const openDiscrepancyQuery = z
  .strictObject({
    id: commaSeparated(oneOrMany(identifier)),
    supplier: identifier,
    platform: identifier.describe("Its own. With `supplier`, that supplier's about this platform's orders"),
    kind: commaSeparated(oneOrMany(oneOf(...DISCREPANCY_KINDS))),
    since: calendarDay.describe('The first day on which they occurred'),
    until: calendarDay,
    search: identifier.describe('An order number, or an order or request id'),
  })
  .partial();
export type OpenDiscrepancyQuery = z.output<typeof openDiscrepancyQuery>;

export const discrepancyQuery = openDiscrepancyQuery.extend({
  all: truth.optional().describe('Closed ones too'),
  closed: truth.optional().describe('Only closed ones'),
});
export type DiscrepancyQuery = z.output<typeof discrepancyQuery>;

/** Not the id alone, since a later statement may have cleared that discrepancy. */
export const discrepancyCursor = z
  .string('must be text')
  .regex(CURSOR, 'must be a foundAt, a dash and an id')
  .transform((text) => ({ foundAt: parseInt(text), id: text.replace(CURSOR, '$2') }))
  .optional()
  .describe('`foundAt`, a dash and `id` of the last item of the page before');

/** Newest first. */
export async function listDiscrepancies(
  context: ServiceContext,
  query: DiscrepancyQuery,
  limit: number,
  before?: DiscrepancyPage['before'],
): Promise<DiscrepancyView[]> {
  const filter = await discrepancyFilterOf(context, query);
  return (await context.store.discrepancies.list({ ...filter, limit, before })).map(differenceViewOf);
}

export async function totalDiscrepancies(
  context: ServiceContext,
  query: DiscrepancyQuery,
): Promise<DiscrepancyTotals> {
  const tallies = await tallyDiscrepancies(context, await discrepancyFilterOf(context, query));
  return {
    ...sumsOf(tallies, ['count', 'lossFen', 'gainFen', 'withoutAmount', 'unexplainedFen']),
    open: sumOf(tallies, ({ count, isOpen }) => (isOpen ? count : 0)),
  };
}

export async function discrepancyFilterOf(
  { store, config }: ServiceContext,
  { id, supplier, platform, kind, since, until, search, all = false, closed = false }: DiscrepancyQuery,
): Promise<DiscrepancyFilter> {
  if (since && until && since > until) throw new InputError({ code: 'period-reversed' });
  const isKnown = async (party: { supplier?: string; platform?: string }): Promise<boolean> =>
    (await store.orderSearch.hasAny(party)) ||
    (await store.discrepancies.count({ ...party, includeClosed: true })) > 0;
  await refuseUnknownName('supplier', supplier, config, () => isKnown({ supplier }));
  await refuseUnknownName('platform', platform, config, () => isKnown({ platform }));
  return {
    ...{ includeClosed: all || closed, excludeOpen: closed },
    ...{ ids: id, supplier, platform, kinds: kind, number: search?.trim() },
    occurredFrom: since === undefined ? undefined : spanOfDays(since, since, config.timezone).from,
    occurredUntil: until === undefined ? undefined : spanOfDays(until, until, config.timezone).until,
  };
}
