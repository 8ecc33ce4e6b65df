import type { Store } from '../../adapters/store/store.js';
import type { Order } from '../../domain/orders/order.js';
import type { OrderRules } from '../../domain/orders/rules.js';
import { listingOf, type StatementLine } from '../../domain/statements/listing.js';
import { settlementByStatement } from '../../domain/statements/settlement.js';
import type { StatedResult } from '../../domain/views/statements.js';
import { runParameters } from '../../engine/job.js';
import type { Rule } from '../../engine/records/lifecycle.js';
import { chunksOf } from '../../lib/pages.js';
import { ROWS_PER_COMMIT } from '../operations/actions.js';
import type { OrderEngine } from '../orders/order-engine.js';

/** Gives open requests, and those that a restored database forgot, the result that a statement lists. */
export class StatementSettler {
  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly rules: OrderRules,
    private readonly options: { supplier: string; statementId: string; actor: string; dryRun: boolean },
  ) {}

  /** Resolves to what was settled, by request, once their platforms have been tried. */
  async settle(results: StatedResult[]): Promise<Map<string, StatedResult>> {
    const settled = new Map<string, StatedResult>();
    const { supplier, actor, dryRun } = this.options;
    for (const chunk of chunksOf(results, ROWS_PER_COMMIT)) {
      const batch = new Map<string, StatedResult>();
      for (const result of chunk) if (!(await this.isContradicted(result))) batch.set(result.orderId, result);
      const rule: Rule<Order> = (entry, context) => {
        const result = batch.get(entry.record.id);
        return (
          result && settlementByStatement(entry, result, { supplier, actor, rules: this.rules }, context)
        );
      };
      const decisions = await this.engine.intervene([...batch.keys()], rule, { dryRun });
      const done = [...batch.values()].filter(({ orderId }) => decisions.get(orderId));
      for (const result of done) settled.set(result.requestId, result);
      if (done.length > 0 && !dryRun) await this.tellPlatforms(done.map(({ orderId }) => orderId));
    }
    return settled;
  }

  /** A failure needs a person if the supplier once said "charged", or if a restored backup lacks a later request. */
  private async isContradicted({ orderId, requestId, wasCharged }: StatedResult): Promise<boolean> {
    if (wasCharged) return false;
    const history = await this.store.history.of(orderId);
    if (history.some((event) => event.requestId === requestId && (event.answer ?? event.claim) === 'charged'))
      return true;
    const others = (await this.store.statementLines.ofOrder(orderId, this.options.statementId)).filter(
      (line) => line.requestId !== requestId,
    );
    const linesOf = (id: string): StatementLine[] => others.filter((line) => line.requestId === id);
    return others
      .map((other) => listingOf(linesOf(other.requestId), Infinity))
      .some(({ state, doubt }) => state !== 'failed' || doubt !== undefined);
  }

  private async tellPlatforms(ids: string[]): Promise<void> {
    const selection = { search: this.store.orderSearch, filter: { ids } };
    await this.engine.run(selection, runParameters.parse({}), { actor: this.options.actor });
  }
}
