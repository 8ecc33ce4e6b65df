// What is worth an alert, and when it is worth saying again.
import type { Reason } from '../../lib/reasons/reason.js';

/** As the time of the last telling, it makes any condition overdue. */
const NEVER = 0;

export interface AlertCondition {
  /** The same for as long as the condition lasts. */
  key: string;
  kind:
    | 'parked'
    | 'breaker'
    | 'low-balance'
    | 'low-stock'
    | 'token'
    | 'discrepancy'
    | 'database'
    | 'old-orders'
    | 'supplier-failures'
    | 'test'
    | 'deadline';
  count: number;
  cause: Reason;
  /** The console's page that deals with it, as the part of its address after `#/`. By default the overview. */
  page?: string;
}

/** The overview, with this destination's troubles on top. */
export function pageOfDestination(destination: string): string {
  return `?destination=${encodeURIComponent(destination)}`;
}

export type Alert = AlertCondition & { state: 'firing' | 'resolved' };

/** By key: the condition as it last stood, and when it was last told. */
export type SentAlerts = Record<string, (AlertCondition & { at: number; hasGrown?: boolean }) | undefined>;

export interface Pacing {
  groupForMs: number;
  repeatAfterMs: number;
}

/** A new condition is told at once. That it has grown or ended waits until `groupFor` after the last word on it. */
export function alertsFor(
  conditions: AlertCondition[],
  before: SentAlerts,
  now: number,
  { groupForMs, repeatAfterMs }: Pacing,
): { alerts: Alert[]; told: SentAlerts } {
  const alerts: Alert[] = [];
  const told: SentAlerts = {};
  for (const condition of conditions) {
    const last = before[condition.key];
    const hasGrown = last?.hasGrown === true || condition.count > (last?.count ?? 0);
    const isNews =
      !last || Math.abs(now - last.at) >= (hasGrown ? Math.min(groupForMs, repeatAfterMs) : repeatAfterMs);
    if (isNews) alerts.push({ ...condition, state: 'firing' });
    told[condition.key] = isNews ? { ...condition, at: now } : { ...condition, at: last.at, hasGrown };
  }
  for (const last of Object.values(before)) {
    if (!last || told[last.key]) continue;
    const { key, kind, cause, page, at } = last;
    if (Math.abs(now - at) >= groupForMs)
      alerts.push({ key, kind, cause, page, count: 0, state: 'resolved' });
    else told[last.key] = { ...last, count: 0 };
  }
  return { alerts, told };
}

/** Keeps alerts that were not delivered due. One whose condition ends meanwhile is told as resolved. */
export function stillToTell(told: SentAlerts, unsent: Alert[]): SentAlerts {
  const due = unsent.map(
    ({ key, kind, count, cause, page }) => [key, { key, kind, count, cause, page, at: NEVER }] as const,
  );
  return { ...told, ...Object.fromEntries(due) };
}

export function isToldInFull({ at, hasGrown }: NonNullable<SentAlerts[string]>): boolean {
  return at !== NEVER && !hasGrown;
}
