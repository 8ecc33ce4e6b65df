import type { AlertCondition } from '../../domain/alerts/alert-rules.js';
import { supplierAt } from '../../domain/orders/destination.js';
import { totalOf, type Overview } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';

const REASONS_LISTED = 3;

export function conditionsIn(
  { now, databaseTrouble, destinations, parked, parkedMessages, openDiscrepancies, cardStock }: Overview,
  { oldAfterMs }: { oldAfterMs: number },
): AlertCondition[] {
  const conditions: AlertCondition[] = [];
  const add = (key: string, kind: AlertCondition['kind'], cause: Reason, count = 1): unknown =>
    count > 0 && conditions.push({ key, kind, count, cause });

  if (databaseTrouble)
    add(`database ${databaseTrouble.kind}`, 'database', {
      code: 'alert-database',
      cause: databaseTrouble.messageCode,
    });
  for (const [subject, groups] of Object.entries({ order: parked, message: parkedMessages })) {
    const total = totalOf(groups);
    const reasons = groups
      .slice(0, REASONS_LISTED)
      .map(({ count, reasonCode }): Reason => ({ code: 'counted', total: count, cause: reasonCode }));
    add(`parked ${subject}s`, 'parked', { code: 'alert-parked', subject, total, reasons }, total);
  }
  for (const { destination, lastTrip, backlog, oldest, balance, token, configured } of destinations) {
    // A breaker that closed lately still counts, or one that flaps would be news at every turn.
    if (lastTrip)
      add(`breaker ${destination}`, 'breaker', {
        code: 'alert-breaker',
        destination,
        backlog,
        cause: lastTrip.cause,
      });
    const ageMs = now - (oldest?.receivedAt ?? Infinity);
    if (supplierAt(destination) !== undefined && ageMs >= oldAfterMs)
      add(`old orders ${destination}`, 'old-orders', {
        code: 'alert-old-orders',
        destination,
        backlog,
        ageMs,
      });
    if (balance?.low && configured)
      add(`balance ${destination}`, 'low-balance', {
        code: 'alert-balance',
        destination,
        balanceFen: balance.balanceFen,
      });
    for (const { messageCode: cause } of token?.warnings ?? [])
      add(`${cause.code.replace('alert-', '')} ${destination}`, 'token', cause);
  }
  for (const { product, low, available, inDoubt } of cardStock) {
    if (inDoubt > 0)
      add(`stock in doubt ${product}`, 'low-stock', { code: 'alert-stock-doubt', product, total: inDoubt });
    else if (low) add(`stock ${product}`, 'low-stock', { code: 'alert-stock', product, total: available });
  }
  add(
    'discrepancies',
    'discrepancy',
    { code: 'alert-discrepancies', total: openDiscrepancies },
    openDiscrepancies,
  );
  return conditions;
}
