import type { Store } from '../../adapters/store/store.js';
import type { Notification } from '../../adapters/suppliers/notification.js';
import { statusMismatch } from '../../domain/orders/discrepancy.js';
import type { Order } from '../../domain/orders/order.js';
import { orderIdOf } from '../../domain/orders/request-id.js';
import { OrderStatus, stateOf } from '../../domain/orders/status.js';
import { WAKE, type Rule } from '../../engine/records/lifecycle.js';
import type { HistoryEvent } from '../../engine/records/record.js';
import { messageOf } from '../../lib/errors.js';
import { raiseDiscrepancy } from './raise-discrepancy.js';
import type { OrderEngine } from './order-engine.js';
import type { Reversals } from './reversals.js';
import type { SupplierInquiry } from './supplier-inquiry.js';

/** Acts on what suppliers tell us unasked. Their word prompts a query or a person, and never settles an order. */
export class Notifications {
  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly inquiry: SupplierInquiry,
    private readonly reversals: Reversals,
  ) {
    // A notification may overtake the answer that it contradicts, and find the request still open.
    engine.events.on('committed', ({ subject: order, history }) => {
      for (const event of history) {
        if (!event.wasWoken) continue;
        this.holdAgainstAnswer(order, event).catch((err: unknown) =>
          engine.runtime.log.warn(
            { traceId: order.traceId, err },
            'could not hold a notification against the answer',
          ),
        );
      }
    });
  }

  /** False if the supplier should send it again. */
  async receive(supplier: string, notification: Notification): Promise<boolean> {
    const { log } = this.engine.runtime;
    const { requestId } = notification;
    const orderId = orderIdOf(requestId);
    try {
      if (await this.wakeIfOpen(orderId, supplier, notification)) return true;
      const order = await this.store.orders.findById(orderId);
      const latest = order?.progress.request;
      const isAnothers = latest?.id === requestId && latest.supplier !== supplier;
      if (order && !isAnothers) return await this.holdAgainstBooks(order, supplier, notification);
      log.warn({ supplier, requestId }, 'a notification names a request that it was not sent');
      return true;
    } catch (error) {
      log.warn({ supplier, requestId, cause: messageOf(error) }, 'asked the supplier to notify again');
      return false;
    }
  }

  private async wakeIfOpen(
    orderId: string,
    supplier: string,
    { requestId, claim }: Notification,
  ): Promise<boolean> {
    const history = [{ event: 'notification', supplier, requestId, claim }];
    const wake: Rule<Order> = ({ subject }) => {
      const { request } = subject.progress;
      const isOpen =
        subject.status === OrderStatus.CHARGING && request?.id === requestId && request.supplier === supplier;
      return isOpen ? { subject, history, next: WAKE } : undefined;
    };
    return (await this.engine.intervene([orderId], wake, { mayClaim: true })).get(orderId) !== undefined;
  }

  private async holdAgainstAnswer(
    order: Order,
    { event, answer, supplier, requestId }: HistoryEvent,
  ): Promise<void> {
    const contrary =
      answer === 'charged' ? 'declined' : answer === 'declined' && event !== 'repeat' ? 'charged' : undefined;
    if (!contrary) return;
    const history = await this.store.history.of(order.id);
    const latest = history.findLast(
      (entry) => entry.event === 'notification' && entry.requestId === requestId,
    );
    if (latest?.claim !== contrary) return;
    await this.raise(order, String(supplier), String(requestId), contrary === 'charged');
    if (contrary === 'declined') await this.confirmReversal(order, String(supplier), String(requestId));
  }

  private raise(order: Order, supplier: string, requestId: string, wasCharged: boolean): Promise<void> {
    return raiseDiscrepancy(
      this.store,
      this.engine.runtime.log,
      order,
      statusMismatch(order, supplier, requestId, wasCharged),
    );
  }

  /** Phone credit does get reversed, and a request that was given up does get charged. */
  private async holdAgainstBooks(
    order: Order,
    supplier: string,
    { requestId, claim }: Notification,
  ): Promise<boolean> {
    const said = claim ?? (await this.inquiry.askInTurn(order, supplier, requestId));
    if (said === 'no-answer') return false;

    const wasBookedAsCharged =
      stateOf(order.status) === 'succeeded' && order.progress.request?.id === requestId;
    if (wasBookedAsCharged && order.progress.reversal && said === 'charged')
      return this.holdAgainstReversal(order, supplier, requestId);
    if (said !== (wasBookedAsCharged ? 'declined' : 'charged')) return true;
    await this.raise(order, supplier, requestId, !wasBookedAsCharged);
    return !wasBookedAsCharged || this.confirmReversal(order, supplier, requestId, claim === undefined);
  }

  /** It may be a late copy of the notification of the charge, so the supplier is asked. */
  private async holdAgainstReversal(order: Order, supplier: string, requestId: string): Promise<boolean> {
    const said = await this.inquiry.askInTurn(order, supplier, requestId);
    if (said === 'charged') await this.raise(order, supplier, requestId, true);
    return said !== 'no-answer';
  }

  /** A notification's result may not even be signed, so only a query's answer reverses an order. False if none came. */
  private async confirmReversal(
    order: Order,
    supplier: string,
    requestId: string,
    wasAsked = false,
  ): Promise<boolean> {
    if (order.progress.reversal?.isConfirmed) return true;
    const said = wasAsked ? 'declined' : await this.inquiry.askInTurn(order, supplier, requestId);
    if (said === 'declined') await this.reversals.confirm(order);
    return said !== 'no-answer';
  }
}
