import { newOrder } from '#src/domain/orders/admission.js';
import { OrderLifecycle } from '#src/domain/orders/lifecycle.js';
import { NO_DOUBT } from '#src/engine/records/database-trust.js';
import { Transitions } from '#src/engine/transitions.js';
import { describeReason } from '#src/lib/reasons/reason.js';
import { offlineRules } from './configs.ts';

export const MINUTE = 60_000;

/** One order worked through the lifecycle and the transitions by hand: no database, no network, no real time. */
export class PaperOrder {
  now = 1_800_000_000_000;
  unavailable = new Set<string>();
  lockedOut = new Set<string>();
  holdsOutcome = false;
  trust = { epoch: 1, isHalted: false, restored: NO_DOUBT, unvouched: NO_DOUBT, absences: [] };
  rules;
  entry;
  /** The call in flight. */
  task;
  #draws = 0;

  constructor(settings = {}, suppliersWithoutQuery: string[] = [], content = {}) {
    this.rules = offlineRules(settings, suppliersWithoutQuery);
    this.step((transitions) => {
      const arrival = {
        platform: 'shop',
        outOrderId: 'N1',
        productCode: 'vip',
        account: 'a1',
        quantity: 1,
        traceId: 't',
        ...content,
      };
      const order = newOrder(arrival, this.rules, transitions.context);
      return transitions.start({ id: order.id, subject: order });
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
      parked: record.parkedReason ? describeReason(record.parkedReason) : undefined,
      retryCount: record.retryCount,
    };
  }

  answer(outcome) {
    if (!this.task) throw new Error('no call is in flight');
    return this.step((transitions) => transitions.settle(this.entry, outcome));
  }

  /** Lets time pass until the record is due, or its lease has ended, and takes it up. */
  wait() {
    this.now = Math.max(this.now, this.entry.record.dueAt);
    return this.step((transitions) => transitions.resume(this.entry));
  }

  intervene(rule) {
    return this.step((transitions) =>
      transitions.intervene(this.entry, rule(this.entry, transitions.context)),
    );
  }

  step(change) {
    // Small enough to leave no jitter in a delay, and never the same twice.
    const random = () => ++this.#draws * 1e-10;
    const isAvailable = (destination) => !this.unavailable.has(destination);
    const isLockedOut = (destination) => this.lockedOut.has(destination);
    const slots = {
      leaseMs: this.rules.config.leaseMs,
      holds: () => this.holdsOutcome,
      reserve: (destination) => (isAvailable(destination) ? {} : undefined),
      accept: (_, task) => (this.task = task),
    };
    const transitions = new Transitions(
      new OrderLifecycle(() => this.rules),
      { now: this.now, steadyNow: this.now, trust: this.trust, random, isAvailable, isLockedOut },
      slots,
    );
    this.entry = change(transitions) ?? this.entry;
    if (this.entry.record.token === null) this.task = undefined;
    return this;
  }
}
