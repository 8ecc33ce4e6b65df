import type { StoredOrder } from '../../adapters/store/orders/order-search.js';
import type { Store } from '../../adapters/store/store.js';
import { cancelByOperator } from '../../domain/orders/cancel.js';
import { doubtAbout } from '../../domain/orders/doubt.js';
import { supplierEvent } from '../../domain/orders/events.js';
import {
  CHANGES_OF_MEANING,
  objectionToFilter,
  objectionToUnseenHold,
  park,
  repush,
  type OrderRequest,
} from '../../domain/orders/interventions.js';
import { openRequestOf, type Order } from '../../domain/orders/order.js';
import { needsSuppliersWord, resolveOrder, type SupplierEvidence } from '../../domain/orders/resolution.js';
import { madeGood } from '../../domain/orders/reversal.js';
import { OrderStatus } from '../../domain/orders/status.js';
import type { Preview } from '../../domain/views/fields.js';
import type { OrderActionReport } from '../../domain/views/orders.js';
import type { Decision, Rule } from '../../engine/records/lifecycle.js';
import { isParked } from '../../engine/records/record.js';
import { chunksOf } from '../../lib/pages.js';
import { InputError } from '../../lib/reasons/errors.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import { applyAction, ROWS_PER_COMMIT, type ActionRequest } from '../operations/actions.js';
import type { ServiceContext, Setup } from '../operations/context.js';
import { MAX_LISTED, previewOf } from '../operations/selection.js';
import type { OrderEngine } from './order-engine.js';
import { namesNotSelected, orderFilterOf, selectOrders, type OrderQuery } from './queries.js';
import { asRule, type ReversalAction, type Reversals } from './reversals.js';
import {
  isAboutReversal,
  isBroad,
  namesHold,
  ordersFor,
  resolvableBy,
  singlesOutReceived,
  type OrderAction,
} from './selection.js';
import type { SupplierInquiry } from './supplier-inquiry.js';

type Request = ActionRequest & OrderRequest;

/** What a person can do to orders. */
export class OrderOperations {
  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly inquiry: SupplierInquiry,
    private readonly reversals: Reversals,
    private readonly setup: () => Setup,
  ) {}

  /** The orders that an action would be tried on, as far as one action reaches. */
  async preview(query: OrderQuery, action: OrderAction): Promise<Preview> {
    const { orderSearch } = this.store;
    const filter = ordersFor(action, await orderFilterOf(this.context, query));
    // The action that follows names these orders, so it could no longer tell that a number was given which two platforms have.
    if (filter.outOrderIds) await selectOrders(this.context, filter);
    const fitting = resolvableBy(action, filter);
    if (action.name === 'park' || namesHold(filter))
      return previewOf(await orderSearch.versions(fitting, MAX_LISTED + 1));

    // Nor that nobody has seen their holds: a pasted list may be longer than the page.
    const free = await orderSearch.versions({ ...fitting, isHeld: false }, MAX_LISTED + 1);
    const held = await orderSearch.versions({ ...fitting, isHeld: true }, MAX_LISTED);
    return { ...previewOf(free), held: held.length > 0 ? held.map(([, , number]) => number) : undefined };
  }

  async act(query: OrderQuery, action: OrderAction, request: Request): Promise<OrderActionReport> {
    const filter = await orderFilterOf(this.context, query);
    if (request.acceptPrice && (filter.outOrderIds ?? filter.ids) === undefined)
      throw new InputError({ code: 'price-needs-names' });
    const selected = await selectOrders(this.context, ordersFor(action, filter));
    const chargedElsewhere = request.chargedElsewhere === true || singlesOutReceived(filter, selected);
    const orders = await this.apply(selected, action, {
      ...request,
      chargedElsewhere,
      // Whoever pastes a list has not looked at each of its orders.
      isByFilter: isBroad(filter) || (query.numbers !== undefined && !request.versions && !namesHold(filter)),
    });

    for (const [name, refusal] of await namesNotSelected(this.context, filter, selected))
      orders.push({ platform: filter.platform ?? '', outOrderId: name, ...worded('refusal', refusal) });
    const refused = orders.filter(({ refusal }) => refusal !== undefined).length;
    return { dryRun: request.dryRun, done: orders.length - refused, refused, orders };
  }

  /** For orders that are selected already. */
  async apply(
    selected: StoredOrder[],
    action: OrderAction,
    request: Request,
  ): Promise<OrderActionReport['orders']> {
    const { name } = action;
    const marked = new Set<string>();
    const outcomes = applyAction(
      { engine: this.engine, history: this.store.history },
      chunksOf(selected, ROWS_PER_COMMIT),
      {
        prepare: async (row, seen): Promise<Rule<Order>> => {
          const rule = await this.ruleFor(row, seen, action, request);
          return (entry, context) => {
            if (name === 'cancel' && entry.subject.status === OrderStatus.CHARGING) marked.add(row.id);
            return rule(entry, context);
          };
        },
        changeOfMeaning: CHANGES_OF_MEANING[name],
        reopen: isAboutReversal(name)
          ? (ids) =>
              this.amendFinished(
                selected.filter(({ id }) => ids.includes(id)),
                name,
                request,
              )
          : undefined,
      },
      request,
    );
    const orders: OrderActionReport['orders'] = [];
    for await (const [{ order }, objection] of outcomes) {
      const needsReplacement = name === 'charge-again' && !objection && !request.dryRun;
      const refusal = needsReplacement ? await this.reversals.placeReplacement(order, request) : objection;
      const isMarked = (!refusal && marked.has(order.id)) || undefined;
      orders.push({
        platform: order.platform,
        outOrderId: order.outOrderId,
        ...worded('refusal', refusal),
        isMarked,
      });
    }
    return orders;
  }

  private async amendFinished(
    rows: StoredOrder[],
    name: ReversalAction,
    request: Request,
  ): Promise<Map<string, Decision<Order>>> {
    const decisions = new Map<string, Decision<Order>>();
    for (const { id, order } of rows)
      decisions.set(
        id,
        await this.reversals.amend(id, await this.reversals.prepare(order, name, request), request),
      );
    return decisions;
  }

  private get context(): ServiceContext {
    return { store: this.store, config: this.setup().config };
  }

  private async ruleFor(
    row: StoredOrder,
    seenVersion: number | undefined,
    action: OrderAction,
    request: Request,
  ): Promise<Rule<Order>> {
    if (isAboutReversal(action.name))
      return asRule(await this.reversals.prepare(row.order, action.name, request));
    if (action.name === 'park') return (entry) => park(entry, request);

    // The others end an operator's hold, with a result or with a new charge.
    const { order, record, version } = row;
    const objection = order.progress.hold && (await this.objectionOfHold(order, action, request));
    if (objection) return () => objection;
    if (action.name === 'repush') {
      const replacement = await this.reversals.replacementOf(row.order);
      return ({ subject, record }, context) =>
        repush({ subject: madeGood(subject, replacement), record }, request, context);
    }
    if (action.name !== 'resolve') return (entry, context) => cancelByOperator(entry, request, context);

    if (!record || !isParked(record) || version !== seenVersion) return () => ({ code: 'not-parked' });
    const evidence = needsSuppliersWord(order, action.as)
      ? await this.gatherEvidence(order, request)
      : undefined;
    const { rules } = this.setup();
    return ({ subject }, context) => {
      const quietPeriodMs = doubtAbout(subject, context.trust)
        ? rules.longestQuietPeriod(subject)
        : rules.quietPeriodOf(subject.progress.request?.supplier);
      return resolveOrder(subject, action.as, { ...request, quietPeriodMs, evidence }, context);
    };
  }

  private async objectionOfHold(
    { id, status }: Order,
    { name }: OrderAction,
    request: Request,
  ): Promise<Reason | undefined> {
    const history = await this.store.history.of(id);
    const isUnseen = name === 'cancel' && status === OrderStatus.RECEIVED && !request.versions;
    return (
      (request.isByFilter ? objectionToFilter(history, request) : undefined) ??
      (isUnseen ? objectionToUnseenHold(history, request) : undefined)
    );
  }

  private async gatherEvidence(order: Order, { actor, dryRun, force }: Request): Promise<SupplierEvidence> {
    const { history, orderRecords } = this.store;
    const request = { ...openRequestOf(order), step: 'query' } as const;
    const isRepointed = this.setup().rules.suppliers.get(request.supplier)?.identity !== request.identity;
    const askedAt = await orderRecords.steadyNow();
    const answer = await this.inquiry.ask(order, request);
    if (answer && !dryRun) await history.append(order.id, { ...supplierEvent(request, answer), actor });
    return { askedAt, answer, isRepointed, history: force ? [] : await history.of(order.id) };
  }
}
