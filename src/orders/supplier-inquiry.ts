import { WORK_UNDER_WAY, type Slot } from '../retry/gate.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Surroundings } from '../retry/runner.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import { within } from '../time/clock.js';
import { supplierDestination } from './destination.js';
import { healthOf } from './health.js';
import type { Order, SupplierRequest } from './order.js';
import type { PerformOrderTask } from './order-runner.js';
import type { OrderRules } from './rules.js';
import { supplierTask } from './task.js';

/** Somebody is holding a connection open meanwhile. */
const SLOT_WITHIN_MS = 2000;

type Asked = Pick<SupplierRequest, 'id' | 'supplier' | 'code' | 'identity'>;

/** Queries that are made outside a claim. They change no order; what to do with the answer is up to the caller. */
export class SupplierInquiry {
  constructor(
    private readonly perform: PerformOrderTask,
    private readonly rules: () => OrderRules,
    private readonly surroundings: Surroundings,
  ) {}

  /** Passes by the supplier's pause and breaker. Undefined if the supplier is gone, or has no query call. */
  async ask(order: Order, request: Asked): Promise<SupplierAnswer | Interruption | undefined> {
    const { suppliers, config } = this.rules();
    if (!suppliers.get(request.supplier)?.canQuery) return undefined;
    const attempt = {
      subjectId: order.id,
      retryCount: 0,
      leaseEndsAt: this.surroundings.clock.monotonic() + config.leaseMs,
    };
    return (await this.perform(supplierTask(order, { ...request, step: 'query' }), attempt)) as
      SupplierAnswer | Interruption;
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
    const dispatcher = this.surroundings.destinations.get(supplierDestination(supplier));
    let slot: Slot | undefined;
    let isWanted = true;
    const claim = (): Promise<boolean> =>
      Promise.resolve(isWanted && (slot = dispatcher.gate.reserve(WORK_UNDER_WAY)) === undefined);
    const served = dispatcher.drain({ ...WORK_UNDER_WAY, outlastsOutage: false, claim });
    await within(this.surroundings.clock, SLOT_WITHIN_MS, served, () => (isWanted = false));
    return slot;
  }
}
