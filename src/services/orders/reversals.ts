import type { Store } from '../../adapters/store/store.js';
import { supplierEvent } from '../../domain/orders/events.js';
import type { OrderRequest } from '../../domain/orders/interventions.js';
import type { Order } from '../../domain/orders/order.js';
import {
  chargeAgain,
  madeGood,
  objectionOfSupplier,
  recordRefund,
  replacementNumberOf,
  replacementOf,
  reverse,
  withdrawReversal,
  type Circumstances,
  type SuppliersWord,
} from '../../domain/orders/reversal.js';
import { stateOf } from '../../domain/orders/status.js';
import { CONTINUE, KEEP, type Decision, type Rule } from '../../engine/records/lifecycle.js';
import { isParked } from '../../engine/records/record.js';
import { messageOf } from '../../lib/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { Setup } from '../operations/context.js';
import type { OrderIntake } from './intake.js';
import type { OrderEngine } from './order-engine.js';
import type { SupplierInquiry } from './supplier-inquiry.js';

export type ReversalAction = 'reverse' | 'unreverse' | 'charge-again' | 'refund';

type Request = OrderRequest & { dryRun: boolean };

/** A rule for an order that may be finished, and so may have no record. */
type Amendment = (order: Order, circumstances: Circumstances) => Decision<Order>;

/** Records that a supplier took a charge back, and what a person does about it. */
export class Reversals {
  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly intake: OrderIntake,
    private readonly inquiry: SupplierInquiry,
    private readonly setup: () => Setup,
  ) {
    engine.events.on('committed', ({ subject, isDone }) => {
      if (!isDone || subject.terms.makesGood === undefined) return;
      // If this is lost, a re-push does the same.
      this.release(subject.terms.makesGood, subject).catch((err: unknown) =>
        engine.runtime.log.warn(
          { traceId: subject.traceId, err },
          'could not release the order that was made good',
        ),
      );
    });
  }

  /** For a charge of which the supplier's own query says that it failed. */
  async confirm(order: Order): Promise<void> {
    const decision = await this.amend(order.id, (current, circumstances) =>
      reverse(current, { isConfirmed: true }, this.setup().rules, circumstances),
    );
    const { traceId, platform, outOrderId } = order;
    if (decision && !('code' in decision))
      this.engine.runtime.log.error({ traceId, platform, outOrderId }, 'charge reversed');
  }

  /** Does the asking and reading that cannot be done under the lock. */
  async prepare(order: Order, action: ReversalAction, request: Request): Promise<Amendment> {
    const replacement = await this.replacementOf(order);
    const isOpenToIt =
      action === 'reverse' ? !order.progress.reversal : order.progress.reversal && !replacement;
    const said = isOpenToIt ? await this.askSupplier(order, request) : undefined;
    const { actor, note, notRefunded } = request;
    const given = { actor, note, notRefunded, said };
    const { rules } = this.setup();
    const amendments: Record<ReversalAction, Amendment> = {
      reverse: (current, circumstances) =>
        objectionOfSupplier(current, said) ??
        reverse(current, { isConfirmed: said === 'taken-back', by: { actor, note } }, rules, circumstances),
      unreverse: (current, circumstances) => withdrawReversal(current, given, rules, circumstances),
      'charge-again': (current, circumstances) =>
        chargeAgain(current, replacement, given, rules, circumstances),
      refund: (current, circumstances) => recordRefund(current, replacement, given, circumstances),
    };
    return amendments[action];
  }

  /** Follows a `charge-again` that was carried out. Resolves to why it could not, if so. */
  placeReplacement(order: Order, request: OrderRequest): Promise<Reason | undefined> {
    const number = { platform: order.platform, outOrderId: replacementNumberOf(order) };
    return this.intake
      .place(number, (context) => replacementOf(order, request, context), [])
      .then(
        () => undefined,
        (error: unknown) => ({ code: 'interrupted', cause: messageOf(error) }),
      );
  }

  /** The latest, since a replacement may be reversed and replaced in its turn. */
  async replacementOf(order: Order): Promise<Order | undefined> {
    if (!order.progress.reversal) return undefined;
    const replacement = await this.store.orders.find(order.platform, replacementNumberOf(order));
    return replacement && ((await this.replacementOf(replacement)) ?? replacement);
  }

  /** Applies a rule to an order whether or not it is finished, and also if it finishes or is reopened meanwhile. */
  async amend(id: string, amendment: Amendment, { dryRun = false } = {}): Promise<Decision<Order>> {
    for (;;) {
      const decisions = await this.engine.intervene([id], asRule(amendment), { dryRun });
      if (decisions.has(id)) return decisions.get(id);

      const lastVersion = Math.max(0, ...(await this.store.history.of(id)).map(({ version = 0 }) => version));
      const result: { decision?: Decision<Order>; hadRecord?: boolean } = {};
      await this.engine.enqueue(
        async (admit) => {
          const changes = await this.store.orders.reopen(id, (order, time) =>
            admit(time, (context) => {
              const decision = (result.decision = amendment(order, { ...context, isInFlight: false }));
              return !decision || 'code' in decision || dryRun ? [] : [{ id, lastVersion, ...decision }];
            }).at(0),
          );
          result.hadRecord = changes === false;
          return changes || [];
        },
        { mayClaim: false },
      );
      if (!result.hadRecord) return result.decision;
    }
  }

  private async askSupplier(order: Order, { actor, dryRun }: Request): Promise<SuppliersWord> {
    const { request } = order.progress;
    if (!request || request.isStock || stateOf(order.status) !== 'succeeded') return undefined;
    if (this.setup().rules.suppliers.get(request.supplier)?.identity !== request.identity) return 'unclear';
    const answer = await this.inquiry.ask(order, request);
    if (!answer) return undefined;
    if (!dryRun)
      await this.store.history.append(order.id, {
        ...supplierEvent({ ...request, step: 'query' }, answer),
        actor,
      });
    if (answer.status === 'charged') return 'stands';
    return answer.status === 'declined' && answer.reason !== 'unavailable' ? 'taken-back' : 'unclear';
  }

  private async release(id: string, replacement: Order): Promise<void> {
    await this.engine.intervene([id], ({ subject: order, record }) => {
      const subject = madeGood(order, replacement);
      if (subject === order) return undefined;
      // One whose callback is in flight, or that a person holds, needs the mark for later.
      const isWaitingForIt = isParked(record) && record.parkedReason?.code === 'being-made-good';
      return { subject, history: [], next: isWaitingForIt ? CONTINUE : KEEP };
    });
  }
}

export function asRule(amendment: Amendment): Rule<Order> {
  return ({ subject, record }, context) =>
    amendment(subject, { ...context, isInFlight: record.token !== null });
}
