import { messageOf } from '../input/input-error.js';
import type { HistoryEvent } from '../retry/record.js';
import type { Store } from '../store/store.js';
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
    private readonly store: Store,
    private readonly runner: OrderRunner,
    private readonly inquiry: SupplierInquiry,
    private readonly raise: RaiseDiscrepancy,
  ) {}

  /** A notification may overtake the answer that it contradicts, and find the request still open. */
  followRunner(): void {
    this.runner.on('committed', ({ subject: order, history }) => {
      for (const event of history) {
        if (!event.wasWoken) continue;
        this.holdAgainstAnswer(order, event).catch((error: unknown) => {
          this.runner.surroundings.log.warn(
            { traceId: order.traceId, err: error },
            'could not hold a notification against the answer',
          );
        });
      }
    });
  }

  /** False if the supplier should send it again. */
  async receive(supplier: string, notification: Notification): Promise<boolean> {
    const { log } = this.runner.surroundings;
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
    const event = { event: 'notification', supplier, requestId, claim };
    const isOpen = ({ status, progress: { request } }: Order): boolean =>
      status === OrderStatus.CHARGING && request?.id === requestId && request.supplier === supplier;
    const changes = await this.runner.revise({ by: 'id', ids: [orderId] }, (entries, stepper) =>
      entries.filter(({ subject }) => isOpen(subject)).map((entry) => stepper.wake(entry, event)),
    );
    return changes.length > 0;
  }

  private async holdAgainstAnswer(
    order: Order,
    { event, answer, supplier, requestId }: HistoryEvent,
  ): Promise<void> {
    const contrary =
      answer === 'charged' ? 'declined' : answer === 'declined' && event !== 'repeat' ? 'charged' : undefined;
    if (!contrary) return;
    const history = await this.store.history.of(order.id);
    if (
      history.findLast((entry) => entry.event === 'notification' && entry.requestId === requestId)?.claim !==
      contrary
    )
      return;
    await this.raise(
      order,
      statusMismatch(order, String(supplier), String(requestId), contrary === 'charged'),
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
    if (said === (wasBookedAsCharged ? 'declined' : 'charged')) {
      await this.raise(order, statusMismatch(order, supplier, requestId, !wasBookedAsCharged));
    }
    return true;
  }
}
