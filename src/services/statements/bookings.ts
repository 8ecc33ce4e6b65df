// What our books say of the references in a party's statements.
import type { Store } from '../../adapters/store/store.js';
import { orderIdOf } from '../../domain/orders/request-id.js';
import { replacementNumberOf } from '../../domain/orders/reversal.js';
import { OrderStatus } from '../../domain/orders/status.js';
import type { BookedOrder, Evidence } from '../../domain/statements/finding.js';
import type { Party } from '../../domain/statements/statement.js';

export interface Booking extends Pick<Evidence, 'reference' | 'order' | 'isBooked'> {
  /** Absent unless it is booked. */
  at?: number;
  /** The books have it for another supplier or platform. */
  isForeign: boolean;
}

export function bookingsOf(store: Store, { side, name }: Party, references: string[]): Promise<Booking[]> {
  if (references.length === 0) return Promise.resolve([]);
  return (side === 'supplier' ? requestsTo : ordersFrom)(store, name, references);
}

async function requestsTo(store: Store, supplier: string, requestIds: string[]): Promise<Booking[]> {
  const found = await store.bookedOrders.by('id', requestIds.map(orderIdOf));
  const orders = new Map(found.map((order) => [order.orderId, order]));
  const closed = requestIds.filter(
    (id) => orders.has(orderIdOf(id)) && orders.get(orderIdOf(id))?.requestId !== id,
  );
  const sends = await store.history.suppliersByRequest(closed.map(orderIdOf));

  return requestIds.map((reference) => {
    const order = orders.get(orderIdOf(reference));
    const isStanding = order?.requestId === reference;
    if (!order || !isSentTo(supplier, reference, order, sends.get(order.orderId)))
      return {
        reference,
        order,
        isBooked: false,
        isForeign: isStanding || sends.get(orderIdOf(reference))?.has(reference) === true,
      };
    const at = (isStanding ? order.requestSentAt : null) ?? order.receivedAt;
    return { reference, order, isBooked: true, isForeign: false, at };
  });
}

/** `sends` has the supplier of each request in the order's history. */
function isSentTo(
  supplier: string,
  requestId: string,
  order: BookedOrder,
  sends?: Map<string, string>,
): boolean {
  if (order.requestId === requestId) return order.supplier === supplier;
  if (sends) return sends.get(requestId) === supplier;
  // If its history was pruned there is only the id to go by. An order from a backup may never have had one.
  return order.requestId !== null || order.status === OrderStatus.FAILED_NOTIFIED;
}

async function ordersFrom(store: Store, platform: string, numbers: string[]): Promise<Booking[]> {
  const found = await store.bookedOrders.by('out_order_id', numbers);
  const held = new Set(found.map(({ outOrderId }) => outOrderId));
  const orders = new Map<string, BookedOrder>();
  for (const order of found)
    if (order.platform === platform)
      orders.set(order.outOrderId, order.remedy === 'charged-again' ? await asMadeGood(store, order) : order);

  return numbers.map((reference) => {
    const order = orders.get(reference);
    const isBooked = order !== undefined;
    return { reference, order, isBooked, isForeign: !isBooked && held.has(reference), at: order?.receivedAt };
  });
}

/** The platform knows only the first order's number, and the buyer has what became of the last. */
async function asMadeGood(store: Store, order: BookedOrder): Promise<BookedOrder> {
  const [{ order: replacement } = {}] = await ordersFrom(store, order.platform, [
    replacementNumberOf({ id: order.orderId }),
  ]);
  if (!replacement) return order;
  const { status, isReversed, remedy } = replacement;
  return { ...order, status, isReversed, remedy };
}
