import { supplierDestination } from '../../domain/orders/destination.js';
import { healthOf } from '../../domain/orders/health.js';
import type { Order } from '../../domain/orders/order.js';
import type { SupplierAnswer } from '../../domain/orders/supplier.js';
import { supplierTask, type RequestKey } from '../../domain/orders/task.js';
import { WORK_UNDER_WAY, type Slot } from '../../engine/destinations/gate.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import type { Runtime } from '../../engine/runner.js';
import { within } from '../../lib/time/clock.js';
import type { CardVault } from '../cards/card-vault.js';
import type { Setup } from '../operations/context.js';
import { callSupplier } from './order-engine.js';

/** Somebody is holding a connection open meanwhile. */
const SLOT_WITHIN_MS = 2000;

/** Queries that are made outside a claim. They change no order; what to do with the answer is up to the caller. */
export class SupplierInquiry {
  constructor(
    private readonly setup: () => Setup,
    private readonly cards: CardVault,
    private readonly runtime: Runtime,
  ) {}

  /** Passes by the supplier's pause and breaker. Undefined if the supplier is gone, or has no query call. */
  async ask(
    order: Order,
    request: Omit<RequestKey, 'step'>,
  ): Promise<SupplierAnswer | Interruption | undefined> {
    const setup = this.setup();
    if (!setup.rules.suppliers.get(request.supplier)?.canQuery) return undefined;
    const leaseEndsAt = this.runtime.clock.monotonic() + setup.config.leaseMs;
    const task = supplierTask(order, { ...request, step: 'query' });
    return callSupplier(setup, this.cards, task, { subjectId: order.id, retryCount: 0, leaseEndsAt });
  }

  /** Waits for a slot like any other call. */
  async askInTurn(
    order: Order,
    supplier: string,
    requestId: string,
  ): Promise<SupplierAnswer['status'] | 'no-answer' | undefined> {
    const slot = await this.waitForSlot(supplier);
    if (!slot) return 'no-answer';
    const code = order.terms.routes.find((route) => route.supplier === supplier)?.code ?? order.product;
    const answer = await this.ask(order, { id: requestId, supplier, code, identity: '' });
    slot.release(answer && healthOf(answer, { step: 'query' }));

    switch (answer?.status) {
      case 'declined':
        return answer.reason === 'unavailable' ? 'no-answer' : 'declined';
      case 'unknown':
      case 'not-sent':
      case 'lost':
      case 'not-started':
        return 'no-answer';
      default:
        return answer?.status;
    }
  }

  private async waitForSlot(supplier: string): Promise<Slot | undefined> {
    const dispatcher = this.runtime.destinations.get(supplierDestination(supplier));
    let slot: Slot | undefined;
    let isWanted = true;
    const claim = (): Promise<boolean> =>
      Promise.resolve(isWanted && (slot = dispatcher.gate.reserve(WORK_UNDER_WAY)) === undefined);
    const served = dispatcher.drain({ ...WORK_UNDER_WAY, outlastsOutage: false, claim });
    await within(this.runtime.clock, SLOT_WITHIN_MS, served, () => (isWanted = false));
    return slot;
  }
}
