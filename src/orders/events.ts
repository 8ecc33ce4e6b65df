import type { CallbackAnswer, Failure } from '../platforms/platform.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { HistoryEvent } from '../retry/record.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import type { Order, SupplierRequest } from './order.js';
import { stateOf } from './status.js';

export const FAILURE_TEXTS: Record<Failure, string> = {
  'account-declined': 'the supplier declined the account',
  'retries-spent': 'every supplier declined, and the recharge retries are spent',
  'deadline-passed': 'the order deadline passed',
  'charge-failed': "the supplier's statement lists the charge as failed",
  cancelled: 'an operator failed the order',
};

export function supplierEvent(
  { step, supplier, id, sentAt }: SupplierRequest,
  { status, ...details }: SupplierAnswer | Interruption,
): HistoryEvent {
  // An event has the time of its commit, which for a lost send is long after it left.
  const lostSend = step === 'send' && status === 'lost' ? { sentAt } : {};
  return { event: step, supplier, requestId: id, answer: status, ...lostSend, ...details };
}

export function callbackEvent(
  { platform, status }: Order,
  { status: answer, ...details }: CallbackAnswer | Interruption,
): HistoryEvent {
  return { event: 'callback', platform, result: stateOf(status), answer, ...details };
}
