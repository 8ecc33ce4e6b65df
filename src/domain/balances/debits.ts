// What our own requests can have taken from an account. In doubt they took more, since a false alarm is the worse mistake.
import type { HistoryEvent } from '../../engine/records/record.js';
import { PREVIOUS_SYSTEM, type Order } from '../orders/order.js';
import { OrderStatus, stateOf } from '../orders/status.js';
import { MAX_PERCENT_OF_PRICE } from '../statements/request-comparison.js';

/** Only these events of a history can charge an order or close its request. */
export const DEBIT_EVENTS = ['send', 'query', 'repeat', 'statement', 'operator'];

/** A supplier that debits on accepting may report a failure before it gives the money back. */
const REFUNDED_WITHIN_MS = 30 * 60_000;

export interface Debit {
  /** Null if neither the supplier nor the order says what it may cost. */
  mostFen: number | null;
  /** Absent while the money may or may not have left. */
  chargedAt?: number;
}

export interface DebitScope {
  /** Those that draw on the account. */
  suppliers: string[];
  /** The balance shows every charge from before this time. */
  shownUntil: number;
  /** An unfinished order of an earlier epoch may have a forgotten request at any supplier. */
  trustedEpoch: number;
}

/** A request that failed before this time has been paid back. */
export function refundedUntil({ shownUntil }: DebitScope): number {
  return shownUntil - REFUNDED_WITHIN_MS;
}

/** `events` need go back no further than `refundedUntil`. */
export function debitsOf(
  order: Order,
  events: (HistoryEvent & { at: number })[],
  scope: DebitScope,
): Debit[] {
  const { request, settledAt, epoch = 0, wasInDoubt } = order.progress;
  const state = stateOf(order.status);
  const isOurs = (supplier: unknown): boolean =>
    supplier === PREVIOUS_SYSTEM || scope.suppliers.includes(String(supplier));
  const open = { mostFen: mostCostOf(order) };
  const standing = order.status === OrderStatus.CHARGING || state === 'succeeded' ? request : undefined;

  const closed = new Set<unknown>();
  for (const { event, at, supplier, requestId, action } of events) {
    // A request that was turned down at once held money only during that call.
    if (at < (event === 'send' ? scope.shownUntil : refundedUntil(scope))) continue;
    if (action?.code === 'resolve' && ['not-charged', 'failed'].includes(action.as)) closed.add(at);
    else if (isOurs(supplier) && requestId !== standing?.id) closed.add(requestId);
  }
  const debits: Debit[] = [...closed].map(() => open);

  if (state === 'processing' && epoch < scope.trustedEpoch) debits.push(open);
  else if (state === 'processing' && isOurs(standing?.supplier)) debits.push(open);
  else if (state === 'succeeded' && (!request || wasInDoubt || isOurs(request.supplier)))
    debits.push({ mostFen: request?.costFen ?? open.mostFen, chargedAt: settledAt ?? order.receivedAt });
  return debits;
}

/** Until a request is charged, the cost that its supplier quoted may still change. */
function mostCostOf({ priceFen, quantity, terms, progress: { request } }: Order): number | null {
  const unitsFen = [terms.faceValueFen, ...terms.routes.map(({ costFen }) => costFen)];
  const knownFen = [
    ...[priceFen, request?.costFen, request?.expectedCostFen],
    ...unitsFen.map((fen) => fen && fen * quantity),
  ];
  const worthFen = Math.max(...knownFen.map((fen) => fen ?? 0));
  return worthFen > 0 ? Math.ceil((worthFen * MAX_PERCENT_OF_PRICE) / 100) : null;
}
