import type { DiscrepancyTally, StatementInForce } from '../../adapters/store/statements/book-tallies.js';
import type { DiscrepancyFilter } from '../../adapters/store/statements/discrepancy-conditions.js';
import { dayOf, spanOfDayAt } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';

export type DatedTally = DiscrepancyTally & { day: string; unexplainedFen: number };

/** Adds up sizes, so that a gain does not hide a loss. */
export async function tallyDiscrepancies(
  { store, config: { timezone } }: ServiceContext,
  filter: DiscrepancyFilter,
): Promise<DatedTally[]> {
  const tallies = (await store.bookTallies.discrepancies(filter)).sort((a, b) => a.at - b.at);
  const [first, last] = [tallies[0], tallies.at(-1)];
  if (!first || !last) return [];
  const statements = await store.bookTallies.statementsInForce(
    dayOf(first.at, timezone),
    dayOf(last.at, timezone),
  );

  // Working out a day is slow, and the tallies are in order.
  let current = { day: '', until: -Infinity };
  return tallies.map((tally) => {
    if (tally.at > current.until)
      current = { day: dayOf(tally.at, timezone), ...spanOfDayAt(tally.at, timezone) };
    const dated = { ...tally, day: current.day };
    // The statement's own discrepancies show that money.
    const isShownElsewhere =
      tally.kind === 'balance-shortfall' && statements.some((one) => covers(one, dated));
    return {
      ...dated,
      unexplainedFen: tally.isOpen && !isShownElsewhere ? tally.gainFen - tally.lossFen : 0,
    };
  });
}

function covers(
  statement: StatementInForce,
  { party, name, day }: Omit<DatedTally, 'unexplainedFen'>,
): boolean {
  return (
    statement.party === party &&
    statement.name === name &&
    statement.firstDay <= day &&
    day <= statement.lastDay
  );
}
