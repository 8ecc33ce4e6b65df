import { messageOf } from '../input/input-error.js';
import type { OrderStore } from '../store/order-store.js';
import type { Notification } from '../suppliers/notification.js';
import { statusMismatch } from './discrepancy.js';
import type { RaiseDiscrepancy } from './discrepancy-log.js';
import type { Order } from './order.js';
import type { OrderRunner } from './order-runner.js';
import { orderIdOf } from './request-id.js';
import { OrderStatus, stateOf } from './status.js';
import type { SupplierInquiry } from './supplier-inquiry.js';

/** Acts on what suppliers tell us unasked. Their word prompts a query or a person, and never settles an order. */
export class Notifications {
  constructor(
    private readonly orders: OrderStore,
    private readonly runner: OrderRunner,
    private readonly inquiry: SupplierInquiry,
    private readonly raise: RaiseDiscrepancy,
  ) {}

  /** False if the supplier should send it again. */
  async receive(supplier: string, notification: Notification): Promise<boolean> {
    const { log } = this.runner.surroundings;
    const { requestId } = notification;
    const orderId = orderIdOf(requestId);
    try {
      if (await this.wakeIfOpen(orderId, supplier, notification)) return true;
      const order = await this.orders.findById(orderId);
      if (order) return await this.holdAgainstBooks(order, supplier, notification);
      log.warn({ supplier, requestId }, 'a notification names a request that is not ours');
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
    const event = { event: 'notification', supplier, requestId, claim };
    const changes = await this.runner.write((stepperAt) =>
      this.runner.records.revise({ by: 'id', ids: [orderId] }, (entries, time) =>
        entries
          .filter(
            ({ subject: order }) =>
              order.status === OrderStatus.CHARGING && order.progress.request?.id === requestId,
          )
          .map((entry) => stepperAt(time).wake(entry, event)),
      ),
    );
    return changes.length > 0;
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
    if (said === (wasBookedAsCharged ? 'declined' : 'charged')) {
      await this.raise(order, statusMismatch(order, supplier, requestId, !wasBookedAsCharged));
    }
    return true;
  }
}
