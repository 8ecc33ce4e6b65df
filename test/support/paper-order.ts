import { newOrder } from '#src/orders/admission.js';
import { OrderLifecycle } from '#src/orders/lifecycle.js';
import { NO_DOUBT } from '#src/retry/standing.js';
import { Stepper } from '#src/retry/stepper.js';
import { offlineRules } from './configs.ts';

export const MINUTE = 60_000;

/** One order worked through the lifecycle and the stepper by hand: no database, no network, no real time. */
export class PaperOrder {
  now = 1_800_000_000_000;
  unavailable = new Set<string>();
  holdsOutcome = false;
  standing = { epoch: 1, isHalted: false, restored: NO_DOUBT, unvouched: NO_DOUBT, absences: [] };
  rules;
  entry;
  /** The call in flight. */
  task;
  #draws = 0;

  constructor(settings = {}, suppliersWithoutQuery: string[] = [], content = {}) {
    this.rules = offlineRules(settings, suppliersWithoutQuery);
    this.step((stepper) => {
      const arrival = {
        platform: 'shop',
        outOrderId: 'N1',
        productCode: 'vip',
        account: 'a1',
        quantity: 1,
        traceId: 't',
        ...content,
      };
      const order = newOrder(arrival, this.rules, stepper.moment);
      return stepper.start(order.id, order);
    });
  }

  get order() {
    return this.entry.subject;
  }

  get state() {
    const { record, subject, isDone } = this.entry;
    return {
      status: subject.status,
      call: this.task && `${this.task.step} ${this.task.supplier ?? this.task.platform}`,
      waitsMs: this.task || isDone || record.dueAt === null ? undefined : record.dueAt - this.now,
      parked: record.parkedReason ?? undefined,
      retryCount: record.retryCount,
    };
  }

  answer(outcome) {
    if (!this.task) throw new Error('no call is in flight');
    return this.step((stepper) => stepper.settle(this.entry, outcome));
  }

  /** Lets time pass until the record is due, or its lease has ended, and takes it up. */
  wait() {
    this.now = Math.max(this.now, this.entry.record.dueAt);
    return this.step((stepper) => stepper.resume(this.entry));
  }

  step(change) {
    // Small enough to leave no jitter in a delay, and never the same twice.
    const random = () => ++this.#draws * 1e-10;
    const isAvailable = (destination) => !this.unavailable.has(destination);
    const desk = {
      leaseMs: this.rules.config.leaseMs,
      holds: () => this.holdsOutcome,
      reserve: (destination) => (isAvailable(destination) ? {} : undefined),
      accept: (_, task) => (this.task = task),
    };
    const stepper = new Stepper(
      new OrderLifecycle(() => this.rules),
      { now: this.now, steadyNow: this.now, standing: this.standing, random, isAvailable },
      desk,
    );
    this.entry = change(stepper) ?? this.entry;
    if (this.entry.record.token === null) this.task = undefined;
    return this;
  }
}
