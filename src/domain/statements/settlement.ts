// The result that a statement gives an order which has none.
import { CONTINUE, type Settlement, type StepContext } from '../../engine/records/lifecycle.js';
import type { Entry } from '../../engine/records/record.js';
import { lacksCards } from '../orders/card-orders.js';
import { doubtAbout } from '../orders/doubt.js';
import { revised, type Order, type SupplierRequest } from '../orders/order.js';
import { objectionOfImport } from '../orders/resolution.js';
import type { OrderRules } from '../orders/rules.js';
import { OrderStatus } from '../orders/status.js';
import { charged, failed } from '../orders/status-changes.js';
import { mayHaveCopies } from '../orders/supplier-calls.js';
import type { StatedResult } from '../views/statements.js';

/** A failure ends the order, since its buyer has waited a day. */
export function settlementByStatement(
  { subject: order, record }: Entry<Order>,
  { requestId, wasCharged }: StatedResult,
  { supplier, actor, rules }: { supplier: string; actor: string; rules: OrderRules },
  { now, trust }: StepContext,
): Settlement<Order> | undefined {
  // An answer that is on its way is newer than any statement.
  if (record.token !== null) return undefined;
  const doubt = doubtAbout(order, trust);
  // The failed request may have been followed by one that the database has forgotten.
  if (doubt && !wasCharged) return undefined;
  const open = order.status === OrderStatus.CHARGING ? order.progress.request : undefined;
  if (open?.hasCards || objectionOfImport(order, wasCharged ? 'charged' : 'failed')) return undefined;
  // The file does not say when it was made, and a late copy may have been charged since.
  if (open && !wasCharged && mayHaveCopies(open, rules)) return undefined;
  const isForgotten = doubt !== undefined && doubt.cause !== 'passing';
  const request = open?.id === requestId ? open : isForgotten && forgottenRequest(order, supplier, requestId);
  if (!request || (wasCharged && lacksCards(revised(order, { request })))) return undefined;

  const subject = wasCharged
    ? charged(revised(order, { request }), now)
    : failed(order, 'charge-failed', now);
  const event = {
    event: 'statement',
    supplier,
    requestId,
    claim: wasCharged ? 'charged' : 'declined',
    actor,
  };
  return { subject, history: [event], next: CONTINUE };
}

function forgottenRequest(
  { terms, product, receivedAt }: Order,
  supplier: string,
  id: string,
): SupplierRequest {
  const { code = product } = terms.routes.find((route) => route.supplier === supplier) ?? {};
  return { supplier, code, id, identity: '', step: 'query', sentAt: receivedAt, lastSentBy: 0, queries: 0 };
}
