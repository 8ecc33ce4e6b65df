import type { DiscrepancyTally } from '../../adapters/store/statements/book-tallies.js';
import type { DiscrepancyFilter } from '../../adapters/store/statements/discrepancy-conditions.js';
import { groupsOf, sumOf } from '../../lib/sums.js';
import { dayOf, spanOfDayAt } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';

export type DatedTally = DiscrepancyTally & { day: string; unexplainedFen: number };

/** Adds up sizes, so that a gain does not hide a loss. */
export async function tallyDiscrepancies(
  { store, config: { timezone } }: ServiceContext,
  filter: DiscrepancyFilter,
): Promise<DatedTally[]> {
  const tallies = (await store.bookTallies.discrepancies(filter)).sort((a, b) => a.at - b.at);
  // Working out a day is slow, and the tallies are in order.
  let current = { day: '', until: -Infinity };
  const dated = tallies.map((tally) => {
    if (tally.at > current.until)
      current = { day: dayOf(tally.at, timezone), ...spanOfDayAt(tally.at, timezone) };
    return { ...tally, day: current.day, unexplainedFen: tally.isOpen ? tally.gainFen - tally.lossFen : 0 };
  });
  return groupsOf(dated, ({ day, party }) => [day, party.side, party.name]).flatMap(countedOnce);
}

/** The losses that a day's statement shows are the money that left the balance on that day. */
function countedOnce(tallies: DatedTally[]): DatedTally[] {
  const isShortfall = ({ kind }: DatedTally): boolean => kind === 'balance-shortfall';
  let shownFen = sumOf(tallies, (tally) => (tally.isOpen && !isShortfall(tally) ? -tally.lossFen : 0));
  return tallies.map((tally) => {
    const twiceFen = isShortfall(tally) ? Math.min(shownFen, tally.unexplainedFen) : 0;
    shownFen -= twiceFen;
    return { ...tally, unexplainedFen: tally.unexplainedFen - twiceFen };
  });
}
