// What is worth an alert, and when it is worth saying again.
import { formatYuan } from '../input/money.js';
import type { Overview } from '../operations/overview.js';
import { supplierAt } from '../orders/destination.js';
import type { ParkedGroup } from '../store/record-reader.js';
import { formatDuration } from '../time/duration.js';

const REASONS_LISTED = 3;
/** As the time of the last telling, it makes any trouble overdue. */
const NEVER = 0;

export interface Trouble {
  /** The same for as long as the trouble lasts. */
  key: string;
  kind:
    | 'parked'
    | 'breaker'
    | 'low-balance'
    | 'discrepancy'
    | 'database'
    | 'old-orders'
    | 'supplier-failures'
    | 'deadline';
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

export function troublesIn(
  { now, databaseTrouble, destinations, parked, parkedMessages, openDiscrepancies }: Overview,
  { oldAfterMs }: { oldAfterMs: number },
): Trouble[] {
  const troubles = [parkedTrouble('orders', parked), parkedTrouble('messages', parkedMessages)];
  if (databaseTrouble) {
    const { kind, message } = databaseTrouble;
    troubles.unshift({ key: `database ${kind}`, kind: 'database', count: 1, text: `Database: ${message}` });
  }
  for (const { destination, lastTrip, backlog, oldest, balance, configured } of destinations) {
    // A breaker that closed lately still counts, or one that flaps would be news at every turn.
    if (lastTrip) {
      const text = `The circuit breaker of ${destination} has opened, with ${backlog} waiting: ${lastTrip.cause}`;
      troubles.push({ key: `breaker ${destination}`, kind: 'breaker', count: 1, text });
    }
    if (oldest && supplierAt(destination) !== undefined && now - oldest.receivedAt >= oldAfterMs) {
      const text = `Orders are growing old at ${destination}: ${backlog} waiting, the oldest for ${formatDuration(now - oldest.receivedAt)}`;
      troubles.push({ key: `old orders ${destination}`, kind: 'old-orders', count: 1, text });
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
    const isNews =
      !last || Math.abs(now - last.at) >= (hasGrown ? Math.min(groupForMs, repeatAfterMs) : repeatAfterMs);
    if (isNews) alerts.push({ ...trouble, state: 'firing' });
    told[trouble.key] = isNews ? { ...trouble, at: now } : { ...trouble, at: last.at, hasGrown };
  }
  for (const last of Object.values(before)) {
    if (!last || told[last.key]) continue;
    const { key, kind, text, at } = last;
    if (Math.abs(now - at) >= groupForMs) alerts.push({ key, kind, text, count: 0, state: 'resolved' });
    else told[last.key] = { ...last, count: 0 };
  }
  return { alerts, told };
}

/** Keeps alerts that were not delivered due. One whose trouble ends meanwhile is told as resolved. */
export function stillToTell(told: Told, unsent: Alert[]): Told {
  const due = unsent.map(
    ({ key, kind, count, text }) => [key, { key, kind, count, text, at: NEVER }] as const,
  );
  return { ...told, ...Object.fromEntries(due) };
}

export function isToldInFull({ at, hasGrown }: NonNullable<Told[string]>): boolean {
  return at !== NEVER && !hasGrown;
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
