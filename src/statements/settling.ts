import { doubtAbout } from '../orders/doubt.js';
import { objectionOfImport } from '../orders/interventions.js';
import type { OrderEngine } from '../orders/order-runner.js';
import { revised, type Order, type SupplierRequest } from '../orders/order.js';
import type { OrderRules } from '../orders/rules.js';
import { OrderStatus } from '../orders/status.js';
import { mayHaveCopies } from '../orders/supplier-calls.js';
import { charged, failed } from '../orders/transitions.js';
import { CONTINUE, type Moment, type Settlement } from '../retry/lifecycle.js';
import type { Store } from '../store/store.js';
import type { StatedResult } from './comparison.js';
import { listingOf, type StatementLine } from './listing.js';

const ORDERS_PER_COMMIT = 50;

/** Gives open requests, and those that a restored database forgot, the result that a statement lists. */
export class Settler {
  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly rules: OrderRules,
    private readonly options: { supplier: string; statementId: string; actor: string; dryRun: boolean },
  ) {}

  /** Resolves to what was settled, by request, once their platforms have been tried. */
  async settle(results: StatedResult[]): Promise<Map<string, StatedResult>> {
    const settled = new Map<string, StatedResult>();
    for (let first = 0; first < results.length; first += ORDERS_PER_COMMIT) {
      const batch = new Map<string, StatedResult>();
      for (const result of results.slice(first, first + ORDERS_PER_COMMIT))
        if (!(await this.isContradicted(result))) batch.set(result.orderId, result);
      const orderIds = batch.size > 0 ? await this.commit(batch) : [];
      for (const result of batch.values())
        if (orderIds.includes(result.orderId)) settled.set(result.requestId, result);
      if (orderIds.length > 0 && !this.options.dryRun) await this.tellPlatforms(orderIds);
    }
    return settled;
  }

  /** A failure needs a person if the supplier once said "charged", or if a restored backup lacks a later request. */
  private async isContradicted({ orderId, requestId, wasCharged }: StatedResult): Promise<boolean> {
    if (wasCharged) return false;
    const history = await this.store.history.of(orderId);
    if (history.some((event) => event.requestId === requestId && (event.answer ?? event.claim) === 'charged'))
      return true;
    const others = (await this.store.statements.linesOfOrder(orderId, this.options.statementId)).filter(
      (line) => line.requestId !== requestId,
    );
    const linesOf = (id: string): StatementLine[] => others.filter((line) => line.requestId === id);
    return others
      .map((other) => listingOf(linesOf(other.requestId), Infinity))
      .some(({ state, doubt }) => state !== 'failed' || doubt !== undefined);
  }

  private async commit(results: Map<string, StatedResult>): Promise<string[]> {
    let orderIds: string[] = [];
    await this.engine.runner.revise(
      { by: 'id', ids: [...results.keys()] },
      (entries, stepper) => {
        const changes = entries.flatMap((entry) => {
          const result = results.get(entry.record.id);
          // An answer that is on its way is newer than any statement.
          const isAtRest = entry.record.token === null;
          const settlement =
            result && isAtRest ? this.settlementOf(entry.subject, result, stepper.moment) : undefined;
          return settlement ? stepper.apply(entry, settlement) : [];
        });
        orderIds = changes.map(({ record }) => record.id);
        return this.options.dryRun ? [] : changes;
      },
      { mayClaim: false },
    );
    return orderIds;
  }

  /** A failure ends the order, since its buyer has waited a day. */
  private settlementOf(
    order: Order,
    { requestId, wasCharged, amountFen }: StatedResult,
    { now, standing }: Moment,
  ): Settlement<Order> | undefined {
    const { supplier, actor } = this.options;
    const doubt = doubtAbout(order, standing);
    // The failed request may have been followed by one that the database has forgotten.
    if (doubt && !wasCharged) return undefined;
    const open = order.status === OrderStatus.CHARGING ? order.progress.request : undefined;
    if (open?.hasCards || objectionOfImport(order, wasCharged ? 'charged' : 'failed')) return undefined;
    // The file does not say when it was made, and a late copy may have been charged since.
    if (open && !wasCharged && mayHaveCopies(open, this.rules)) return undefined;
    const isForgotten = doubt !== undefined && doubt.cause !== 'passing';
    const request =
      open?.id === requestId ? open : isForgotten && forgottenRequest(order, supplier, requestId);
    if (!request) return undefined;

    const costFen = request.costFen ?? amountFen ?? undefined;
    const subject = wasCharged
      ? charged(revised(order, { request: { ...request, costFen } }), now)
      : failed(order, 'charge-failed', now);
    const event = {
      event: 'statement',
      supplier,
      requestId,
      claim: wasCharged ? 'charged' : 'declined',
      actor,
    };
    return { subject, history: [event], next: CONTINUE };
  }

  private async tellPlatforms(ids: string[]): Promise<void> {
    const parameters = {
      pageSize: ORDERS_PER_COMMIT,
      ignoreDueTime: false,
      includeParked: false,
      dryRun: false,
    };
    await this.engine.run({ search: this.store.orderSearch, filter: { ids } }, parameters, {
      actor: this.options.actor,
    });
  }
}

function forgottenRequest(
  { terms, product, receivedAt }: Order,
  supplier: string,
  id: string,
): SupplierRequest {
  const { code = product } = terms.routes.find((route) => route.supplier === supplier) ?? {};
  return { supplier, code, id, identity: '', step: 'query', sentAt: receivedAt, lastSentBy: 0, queries: 0 };
}
