import type { OrderEngine } from '../orders/order-runner.js';
import { orderIdOf } from '../orders/request-id.js';
import type { Store } from '../store/store.js';
import {
  compare,
  type BookedOrder,
  type Case,
  type Difference,
  type Finding,
  type Word,
} from './comparison.js';
import { settleByStatement } from './settling.js';

const MAX_DIFFERENCES_LISTED = 10_000;
const ORDERS_PER_COMMIT = 50;

export interface ReconciliationReport {
  matched: number;
  held: number;
  /** Open requests that the statement settled. They count as matched. */
  applied: number;
  differenceCount: number;
  /** The first 10,000. */
  differences: Difference[];
}

export interface ReviewOptions {
  supplier: string;
  /** The statements whose lines count. */
  statementIds: ReadonlySet<string>;
  heldIfSentAfter: number;
  /** Who has the statement settle open requests, if anybody does. */
  appliedBy?: string;
  dryRun: boolean;
}

/** Holds requests against all of a supplier's statements, and brings their stored discrepancies up to date. */
export class Review {
  readonly report: ReconciliationReport = {
    matched: 0,
    held: 0,
    applied: 0,
    differenceCount: 0,
    differences: [],
  };

  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly options: ReviewOptions,
  ) {}

  /** `statementId` is the statement on whose account they are looked at. */
  async take(requestIds: string[], statementId: string): Promise<void> {
    const { supplier, heldIfSentAfter, appliedBy, dryRun } = this.options;
    if (requestIds.length === 0) return;
    const findings = (await this.casesOf(requestIds)).map((subject) => compare(subject, heldIfSentAfter));
    const words = findings.flatMap((finding) => wordOf(finding) ?? []);
    const settled = appliedBy === undefined ? new Set() : await this.settle(words, appliedBy);

    const differences: Difference[] = [];
    for (const finding of findings) {
      if (finding.verdict !== 'differs') this.report[finding.verdict]++;
      else if (settled.has(finding.difference.requestId)) this.report.matched++;
      else differences.push(finding.difference);
    }
    this.report.applied += settled.size;
    this.report.differenceCount += differences.length;
    this.report.differences.push(
      ...differences.slice(0, MAX_DIFFERENCES_LISTED - this.report.differences.length),
    );
    if (!dryRun)
      await this.store.statementFindings.replace({ supplier, requestIds, statementId }, differences);
  }

  private async casesOf(requestIds: string[]): Promise<Case[]> {
    const { supplier, statementIds } = this.options;
    const lines = await this.store.statements.linesOf(requestIds, statementIds);
    const orders = await this.store.statementFindings.bookedOrders(requestIds.map(orderIdOf));
    const cases = requestIds.map((requestId) => ({
      supplier,
      requestId,
      lines: lines.get(requestId) ?? [],
      order: orders.get(orderIdOf(requestId)),
    }));

    const isStanding = ({ requestId, order }: Case): boolean => order?.requestId === requestId;
    const earlier = cases.filter((subject) => subject.order && !isStanding(subject));
    const sends = await this.store.history.suppliersByRequest(
      earlier.map(({ requestId }) => orderIdOf(requestId)),
    );
    const wasSent = (requestId: string, order: BookedOrder): boolean => {
      if (order.requestId === requestId) return order.supplier === supplier;
      // An order whose history was pruned has only the id to go by.
      const sent = sends.get(order.orderId);
      return !sent || sent.get(requestId) === supplier;
    };
    return cases.map((subject) =>
      subject.order && !wasSent(subject.requestId, subject.order)
        ? { ...subject, order: undefined }
        : subject,
    );
  }

  /** Resolves to the requests that were settled, once their platforms have been tried. */
  private async settle(words: Word[], actor: string): Promise<Set<string>> {
    const { runner } = this.engine;
    const { supplier, dryRun } = this.options;
    const settled = new Set<string>();
    while (words.length > 0) {
      const batch = new Map<string, Word>();
      for (const word of words.splice(0, ORDERS_PER_COMMIT))
        if (!(await this.isContradicted(word))) batch.set(word.orderId, word);
      if (batch.size === 0) continue;

      let taken: string[] = [];
      await runner.revise(
        { by: 'id', ids: [...batch.keys()] },
        (entries, stepper) => {
          const changes = entries.flatMap((entry) => {
            const word = batch.get(entry.record.id);
            // An answer that is on its way is newer than any statement.
            const isAtRest = entry.record.token === null;
            const settlement =
              word && isAtRest
                ? settleByStatement(entry.subject, word, { supplier, actor }, stepper.moment)
                : undefined;
            return settlement ? stepper.apply(entry, settlement) : [];
          });
          taken = changes.map(({ record }) => record.id);
          return dryRun ? [] : changes;
        },
        { mayClaim: false },
      );
      for (const id of taken) settled.add(batch.get(id)?.requestId ?? '');
      if (taken.length > 0 && !dryRun) await this.tellPlatforms(taken, actor);
    }
    return settled;
  }

  /** A supplier that once said "charged" and now lists a failure needs a person. */
  private async isContradicted({ orderId, requestId, wasCharged }: Word): Promise<boolean> {
    if (wasCharged) return false;
    const history = await this.store.history.of(orderId);
    return history.some(
      (event) => event.requestId === requestId && (event.answer ?? event.claim) === 'charged',
    );
  }

  private async tellPlatforms(ids: string[], actor: string): Promise<void> {
    const parameters = {
      pageSize: ORDERS_PER_COMMIT,
      ignoreDueTime: false,
      includeParked: false,
      dryRun: false,
    };
    await this.engine.run({ search: this.store.orderSearch, filter: { ids } }, parameters, { actor });
  }
}

function wordOf(finding: Finding): Word | undefined {
  return finding.verdict === 'differs' ? finding.settles : undefined;
}
