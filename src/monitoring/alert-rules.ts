// What is worth an alert, and when it is worth saying again.
import { formatYuan } from '../input/money.js';
import type { Overview } from '../operations/overview.js';
import type { ParkedGroup } from '../store/record-reader.js';

const REASONS_LISTED = 3;

export interface Trouble {
  /** The same for as long as the trouble lasts. */
  key: string;
  kind: 'parked' | 'breaker' | 'low-balance' | 'discrepancy' | 'database';
  count: number;
  text: string;
}

export type Alert = Trouble & { state: 'firing' | 'resolved' };

/** By key: the trouble as it last stood, and when it was last told. */
export type Told = Record<string, (Trouble & { at: number; hasGrown?: boolean }) | undefined>;

export interface Pacing {
  groupForMs: number;
  repeatAfterMs: number;
}

export function troublesIn({ destinations, parked, parkedMessages, openDiscrepancies }: Overview): Trouble[] {
  const troubles = [parkedTrouble('orders', parked), parkedTrouble('messages', parkedMessages)];
  for (const { destination, lastTrip, backlog, balance, configured } of destinations) {
    // A breaker that closed lately still counts, or one that flaps would be news at every turn.
    if (lastTrip) {
      const text = `The circuit breaker of ${destination} has opened, with ${backlog} waiting: ${lastTrip.cause}`;
      troubles.push({ key: `breaker ${destination}`, kind: 'breaker', count: 1, text });
    }
    if (balance?.low && configured) {
      const text = `The balance at ${destination} is low: ¥${formatYuan(balance.balanceFen)}`;
      troubles.push({ key: `balance ${destination}`, kind: 'low-balance', count: 1, text });
    }
  }
  troubles.push({
    key: 'discrepancies',
    kind: 'discrepancy',
    count: openDiscrepancies,
    text: `Open discrepancies: ${openDiscrepancies}`,
  });
  return troubles.filter(({ count }) => count > 0);
}

/** New trouble is told at once. That it has grown or ended waits until `groupFor` after the last word on it. */
export function alertsFor(
  troubles: Trouble[],
  before: Told,
  now: number,
  { groupForMs, repeatAfterMs }: Pacing,
): { alerts: Alert[]; told: Told } {
  const alerts: Alert[] = [];
  const told: Told = {};
  for (const trouble of troubles) {
    const last = before[trouble.key];
    const hasGrown = last?.hasGrown === true || trouble.count > (last?.count ?? 0);
    const isNews = !last || now - last.at >= (hasGrown ? Math.min(groupForMs, repeatAfterMs) : repeatAfterMs);
    if (isNews) alerts.push({ ...trouble, state: 'firing' });
    told[trouble.key] = isNews ? { ...trouble, at: now } : { ...trouble, at: last.at, hasGrown };
  }
  for (const last of Object.values(before)) {
    if (!last || told[last.key]) continue;
    const { key, kind, text, at } = last;
    if (now - at >= groupForMs) alerts.push({ key, kind, text, count: 0, state: 'resolved' });
    else told[last.key] = { ...last, count: 0 };
  }
  return { alerts, told };
}

function parkedTrouble(what: string, groups: ParkedGroup[]): Trouble {
  const count = groups.reduce((sum, group) => sum + group.count, 0);
  const reasons = groups.slice(0, REASONS_LISTED).map((group) => `${group.count} × ${group.reason}`);
  return {
    key: `parked ${what}`,
    kind: 'parked',
    count,
    text: `Parked ${what}: ${count} (${reasons.join('; ')})`,
  };
}
