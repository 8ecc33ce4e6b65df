import type { Interruption } from '../../engine/records/lifecycle.js';
import type { HistoryEvent } from '../../engine/records/record.js';
import type { Order, SupplierRequest } from './order.js';
import type { CallbackAnswer } from './platform.js';
import { OrderStatus, stateOf } from './status.js';
import type { SupplierAnswer } from './supplier.js';

export function supplierEvent(
  { step, supplier, id, sentAt, routing }: SupplierRequest,
  { status, cards, ...details }: (SupplierAnswer | Interruption) & Pick<SupplierAnswer, 'cards'>,
): HistoryEvent {
  // An event has the time of its commit, which for a lost send is long after it left.
  const lostSend = step === 'send' && status === 'lost' ? { sentAt } : {};
  return {
    event: step,
    supplier,
    requestId: id,
    answer: status,
    routing,
    cardCount: cards?.length,
    ...lostSend,
    ...details,
  };
}

export function callbackEvent(
  { platform, status }: Order,
  { status: answer, ...details }: CallbackAnswer | Interruption,
): HistoryEvent {
  const result = status === OrderStatus.CHARGED_NOTIFIED ? 'reversed' : stateOf(status);
  return { event: 'callback', platform, result, answer, ...details };
}
