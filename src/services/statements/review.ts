import type { Statement } from '../../adapters/store/statements/statement-store.js';
import type { Store } from '../../adapters/store/store.js';
import { orderIdOf } from '../../domain/orders/request-id.js';
import { OrderStatus } from '../../domain/orders/status.js';
import {
  compare,
  type BookedOrder,
  type Difference,
  type Evidence,
  type Expectation,
  type Finding,
} from '../../domain/statements/comparison.js';
import { differenceViewOf, type ReconciliationReport } from '../../domain/views/books.js';
import { MAX_LISTED } from '../operations/selection.js';
import type { StatementSettler } from './settler.js';

/** Most pages leave only a few requests to compare, which are not worth a commit of their own. */
const LEAST_PER_COMMIT = 500;

export interface ReviewOptions {
  supplier: string;
  /** Those whose lines count. Another may be adopted at any moment. */
  statements: () => Promise<Statement[]>;
  dayOf: (epochMs: number) => string;
  heldIfSentAfter: number;
  /** Given if open requests are to be settled. */
  settler?: StatementSettler;
  dryRun: boolean;
}

/** Holds requests against all of a supplier's statements, and brings their stored discrepancies up to date. */
export class StatementReview {
  readonly report: ReconciliationReport = {
    matched: 0,
    held: 0,
    applied: 0,
    settlements: [],
    differenceCount: 0,
    differences: [],
  };

  constructor(
    private readonly store: Store,
    private readonly options: ReviewOptions,
  ) {}

  /** Takes every request that a statement lists. Yields how many are next, so that the caller may stop before them. */
  async *takeListed(statementId: string): AsyncIterable<number> {
    const { supplier, statements } = this.options;
    // One that is adopted later has its own requests reviewed, against this one's lines too.
    const counted = new Set((await statements()).map(({ id }) => id));
    const screenings = this.store.statementFindings.screened(supplier, statementId, counted);
    const waiting: string[] = [];
    for await (const { plainMatches, otherRequestIds } of screenings) {
      yield plainMatches + otherRequestIds.length;
      this.report.matched += plainMatches;
      if (waiting.push(...otherRequestIds) >= LEAST_PER_COMMIT)
        await this.take(waiting.splice(0), statementId);
    }
    await this.take(waiting, statementId);
  }

  /** `statementId` is the statement on whose account they are looked at. */
  async take(requestIds: string[], statementId: string): Promise<void> {
    const { supplier, settler, dryRun } = this.options;
    if (requestIds.length === 0) return;
    for (;;) {
      const statements = await this.options.statements();
      const counted = new Set(statements.map(({ id }) => id));
      const expectation = this.expectationUnder(statements);
      const found = (await this.evidenceOn(requestIds, counted)).map((evidence) =>
        compare(evidence, expectation),
      );
      const findings = settler ? await this.settle(found, settler) : found;
      const differences = findings.flatMap((finding) =>
        finding.verdict === 'differs' ? finding.difference : [],
      );
      const scope = { supplier, requestIds, statementId, counted };
      if (dryRun || (await this.store.statementFindings.replace(scope, differences))) {
        this.count(findings, differences);
        return;
      }
    }
  }

  private count(findings: Finding[], differences: Difference[]): void {
    const { report } = this;
    for (const { verdict } of findings) report[verdict === 'differs' ? 'differenceCount' : verdict]++;
    report.differences.push(
      ...differences.slice(0, MAX_LISTED - report.differences.length).map(differenceViewOf),
    );
  }

  private async settle(findings: Finding[], settler: StatementSettler): Promise<Finding[]> {
    const settled = await settler.settle(
      findings.flatMap((finding) => (finding.verdict === 'differs' ? (finding.settles ?? []) : [])),
    );
    const { report } = this;
    report.applied += settled.size;
    report.settlements.push(...[...settled.values()].slice(0, MAX_LISTED - report.settlements.length));
    return findings.map((finding) =>
      finding.verdict === 'differs' && settled.has(finding.difference.requestId)
        ? (finding.onceSettled ?? { verdict: 'matched' })
        : finding,
    );
  }

  private expectationUnder(statements: Statement[]): Expectation {
    const { dayOf, heldIfSentAfter } = this.options;
    return (sentAt) => {
      const day = dayOf(sentAt);
      if (!statements.some(({ firstDay, lastDay }) => firstDay <= day && day <= lastDay)) return 'none';
      return sentAt > heldIfSentAfter ? 'held' : 'listed';
    };
  }

  private async evidenceOn(requestIds: string[], statementIds: ReadonlySet<string>): Promise<Evidence[]> {
    const { supplier } = this.options;
    const lines = await this.store.statements.linesOf(requestIds, statementIds);
    const orders = await this.store.statementFindings.bookedOrders(requestIds.map(orderIdOf));
    const closed = requestIds.filter(
      (id) => orders.has(orderIdOf(id)) && orders.get(orderIdOf(id))?.requestId !== id,
    );
    const sends = await this.store.history.suppliersByRequest(closed.map(orderIdOf));

    return requestIds.map((requestId) => {
      const order = orders.get(orderIdOf(requestId));
      const wasSent = order !== undefined && isSentTo(supplier, requestId, order, sends.get(order.orderId));
      return { supplier, requestId, lines: lines.get(requestId) ?? [], order, wasSent };
    });
  }
}

/** `sends` has the supplier of each request in the order's history. */
function isSentTo(
  supplier: string,
  requestId: string,
  order: BookedOrder,
  sends?: Map<string, string>,
): boolean {
  if (order.requestId === requestId) return order.supplier === supplier;
  if (sends) return sends.get(requestId) === supplier;
  // If its history was pruned there is only the id to go by. An order from a backup may never have had one.
  return order.requestId !== null || order.status === OrderStatus.FAILED_NOTIFIED;
}
