import type { Store } from '../../adapters/store/store.js';
import { supplierEvent } from '../../domain/orders/events.js';
import type { OrderRequest } from '../../domain/orders/interventions.js';
import type { Order } from '../../domain/orders/order.js';
import {
  chargeAgain,
  madeGood,
  recordRefund,
  replacementNumberOf,
  replacementOf,
  reverse,
  type Circumstances,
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

export type ReversalAction = 'reverse' | 'charge-again' | 'refund';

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
    if (action === 'reverse') return this.prepareReversal(order, request);
    const replacement = await this.replacementOf(order);
    if (action === 'refund')
      return (current, circumstances) => recordRefund(current, replacement, request, circumstances);
    // The reversal may have rested on a person's word alone.
    const isOpenToIt = order.progress.reversal && !replacement;
    const said = isOpenToIt ? await this.askSupplier(order, request) : undefined;
    if (typeof said === 'object') return () => said;
    return (current, circumstances) =>
      chargeAgain(current, replacement, request, this.setup().rules, circumstances);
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

  /** A person's word is taken unless the supplier says now that the charge stands. */
  private async prepareReversal(order: Order, request: Request): Promise<Amendment> {
    const isOpenToIt = stateOf(order.status) === 'succeeded' && !order.progress.reversal;
    const said = isOpenToIt ? await this.askSupplier(order, request) : undefined;
    if (typeof said === 'object') return () => said;
    const word = { isConfirmed: said === 'taken-back', by: { actor: request.actor, note: request.note } };
    return (current, circumstances) => reverse(current, word, this.setup().rules, circumstances);
  }

  /** Resolves to an objection if the supplier says that the charge stands. */
  private async askSupplier(
    order: Order,
    { actor, dryRun }: Request,
  ): Promise<Reason | 'taken-back' | undefined> {
    const { request } = order.progress;
    if (!request || request.isStock) return undefined;
    const { supplier, identity } = request;
    if (this.setup().rules.suppliers.get(supplier)?.identity !== identity) return undefined;
    const answer = await this.inquiry.ask(order, request);
    if (answer && !dryRun)
      await this.store.history.append(order.id, {
        ...supplierEvent({ ...request, step: 'query' }, answer),
        actor,
      });
    if (answer?.status === 'charged') return { code: 'supplier-says', supplier, answer: 'charged' };
    return answer?.status === 'declined' && answer.reason !== 'unavailable' ? 'taken-back' : undefined;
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
