import { pageOfDestination, type AlertCondition } from '../../domain/alerts/alert-rules.js';
import { supplierAt } from '../../domain/orders/destination.js';
import {
  totalOf,
  type DestinationStatus,
  type Overview,
  type ParkedGroup,
} from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';

const REASONS_LISTED = 3;

/** Chinese counts orders and messages with different words. */
const PARKED_CODES = {
  order: { whole: 'alert-parked', part: 'counted' },
  message: { whole: 'alert-parked-messages', part: 'counted-messages' },
} as const;

type Finding = [key: string, kind: AlertCondition['kind'], cause: Reason, count?: number];

export function conditionsIn(
  overview: Omit<Overview, 'troubles'>,
  { oldAfterMs }: { oldAfterMs: number },
): AlertCondition[] {
  const { now, databaseTrouble, destinations, parked, parkedMessages, openDiscrepancies: total } = overview;
  const conditions: AlertCondition[] = [];
  const add = (page: string, [key, kind, cause, count = 1]: Finding): unknown =>
    count > 0 && conditions.push({ key, kind, count, cause, page });

  if (databaseTrouble) {
    const { kind, messageCode: cause } = databaseTrouble;
    add('', [`database ${kind}`, 'database', { code: 'alert-database', cause }]);
  }
  add('orders?parked=true', parkedFinding('order', parked));
  const areAllCalls = parkedMessages.every(({ areCalls }) => areCalls);
  add(`${areAllCalls ? 'calls' : 'messages'}?state=parked`, parkedFinding('message', parkedMessages));
  for (const status of destinations)
    for (const finding of findingsAt(status, now, oldAfterMs))
      add(pageOfDestination(status.destination), finding);
  for (const { product, low, available, inDoubt } of overview.cardStock) {
    if (inDoubt > 0)
      add('cards', [
        `stock in doubt ${product}`,
        'low-stock',
        { code: 'alert-stock-doubt', product, total: inDoubt },
      ]);
    else if (low)
      add('cards', [`stock ${product}`, 'low-stock', { code: 'alert-stock', product, total: available }]);
  }
  add('discrepancies', ['discrepancies', 'discrepancy', { code: 'alert-discrepancies', total }, total]);
  return conditions;
}

function parkedFinding(subject: 'order' | 'message', groups: ParkedGroup[]): Finding {
  const total = totalOf(groups);
  const { whole, part } = PARKED_CODES[subject];
  const reasons = groups
    .slice(0, REASONS_LISTED)
    .map(({ count, reasonCode }): Reason => ({ code: part, total: count, cause: reasonCode }));
  return [`parked ${subject}s`, 'parked', { code: whole, total, reasons }, total];
}

function* findingsAt(status: DestinationStatus, now: number, oldAfterMs: number): Iterable<Finding> {
  const { destination, lastTrip, backlog, oldest, balance, token, configured } = status;
  // A breaker that closed lately still counts, or one that flaps would be news at every turn.
  if (lastTrip)
    yield [
      `breaker ${destination}`,
      'breaker',
      { code: 'alert-breaker', destination, backlog, cause: lastTrip.cause },
    ];
  const ageMs = now - (oldest?.receivedAt ?? Infinity);
  if (supplierAt(destination) !== undefined && ageMs >= oldAfterMs)
    yield [
      `old orders ${destination}`,
      'old-orders',
      { code: 'alert-old-orders', destination, backlog, ageMs },
    ];
  if (balance?.low && configured)
    yield [
      `balance ${destination}`,
      'low-balance',
      { code: 'alert-balance', destination, balanceFen: balance.balanceFen },
    ];
  for (const { messageCode: cause } of token?.warnings ?? [])
    yield [`${cause.code.replace('alert-', '')} ${destination}`, 'token', cause];
}
