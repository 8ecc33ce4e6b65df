import type { Screening, StatedCost } from '../../adapters/store/statements/plain-matches.js';
import type { Store } from '../../adapters/store/store.js';
import { compare } from '../../domain/statements/comparison.js';
import type { Difference, Evidence, Expectation, Finding } from '../../domain/statements/finding.js';
import {
  countedOf,
  coversDay,
  prunedUntilOf,
  type Party,
  type Statement,
} from '../../domain/statements/statement.js';
import { differenceViewOf } from '../../domain/views/books.js';
import type { ComparisonReport } from '../../domain/views/statements.js';
import { spanOfDays, timeFormatter, type DaySpan } from '../../lib/time/zoned-time.js';
import { MAX_LISTED } from '../operations/selection.js';
import { bookingsOf } from './bookings.js';
import type { StatementSettler } from './settler.js';

/** Most pages leave only a few references to compare, which are not worth a commit of their own. */
const LEAST_PER_COMMIT = 500;

export interface ReviewOptions {
  party: Party;
  /** Those in force. Another may be adopted at any moment. */
  statements: () => Promise<Statement[]>;
  timezone: string;
  /** What happened later may still come in the next statement. */
  heldIfAfter: number;
  /** Given if open requests are to be settled. */
  settler?: StatementSettler;
  dryRun: boolean;
}

/** Holds references against all of a party's statements, and brings what is stored of them up to date. */
export class StatementReview {
  readonly report: ComparisonReport = {
    matched: 0,
    held: 0,
    applied: 0,
    settlements: [],
    differenceCount: 0,
    differences: [],
  };
  private readonly timeOf: (epochMs: number) => string;

  constructor(
    private readonly store: Store,
    private readonly options: ReviewOptions,
  ) {
    this.timeOf = timeFormatter(options.timezone);
  }

  /** Takes every reference that a statement lists. Yields how many are next, so that the caller may stop before them. */
  async *takeListed(statementId: string): AsyncIterable<number> {
    const { party, timezone } = this.options;
    // One that is adopted later has its own references reviewed, against this one's lines too.
    const statements = await this.options.statements();
    const scope = { party, counted: countedOf(statements), prunedUntil: prunedUntilOf(statements, timezone) };
    const waiting: string[] = [];
    for await (const { plainMatches, costs, otherReferences } of this.store.bookedOrders.screened(
      statementId,
      scope,
    )) {
      yield plainMatches + otherReferences.length;
      this.report.matched += plainMatches;
      await this.storeCosts(costs, statementId, scope.counted);
      if (waiting.push(...otherReferences) >= LEAST_PER_COMMIT)
        await this.take(waiting.splice(0), statementId);
    }
    await this.take(waiting, statementId);
  }

  /** Takes what is expected of a statement's days, and that no statement lists. */
  async takeUnlisted(statement: Statement): Promise<void> {
    const { party, statements } = this.options;
    const unlisted = this.store.bookedOrders.unlisted(
      party,
      this.spanOf(statement),
      countedOf(await statements()),
    );
    for await (const references of unlisted) await this.take(references, statement.id);
  }

  /** `statementId` is the statement on whose account they are looked at. */
  async take(references: string[], statementId: string): Promise<void> {
    const { party, settler, dryRun } = this.options;
    if (references.length === 0) return;
    for (;;) {
      const statements = await this.options.statements();
      const counted = countedOf(statements);
      const evidence = await this.evidenceOn(references, statements);
      const found = evidence.map(compare);
      const findings = settler ? await this.settle(found, settler) : found;
      const differences = findings.flatMap((finding) =>
        finding.verdict === 'differs' ? finding.difference : [],
      );
      const costs = statedCostsOf(evidence, findings);
      const pruned = new Set(
        evidence.filter(({ expectation }) => expectation === 'pruned').map(({ reference }) => reference),
      );
      const scope = { party, references, statementId, counted, pruned };
      if (dryRun) await this.store.statementFindings.preview(scope, differences);
      if (dryRun || (await this.store.statementFindings.replace(scope, differences, costs))) {
        this.count(findings, differences);
        return;
      }
    }
  }

  private async storeCosts(
    costs: Screening['costs'],
    statementId: string,
    counted: ReadonlySet<string>,
  ): Promise<void> {
    const { party, dryRun } = this.options;
    if (dryRun || costs.size === 0) return;
    const scope = { party, references: [], statementId, counted };
    if (await this.store.statementFindings.replace(scope, [], [...costs.values()])) return;
    // Another statement came meanwhile, and may refund a part. They are counted already.
    await new StatementReview(this.store, { ...this.options, settler: undefined }).take(
      [...costs.keys()],
      statementId,
    );
  }

  private count(findings: Finding[], differences: Difference[]): void {
    const { report } = this;
    for (const { verdict } of findings) report[verdict === 'differs' ? 'differenceCount' : verdict]++;
    const listed = differences.slice(0, MAX_LISTED - report.differences.length);
    report.differences.push(
      ...listed.map(({ discrepancy, isClosed }) =>
        differenceViewOf({ ...discrepancy, ...(isClosed && { isClosed }) }),
      ),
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
      finding.verdict === 'differs' && settled.has(finding.difference.reference)
        ? (finding.onceSettled ?? { verdict: 'matched' })
        : finding,
    );
  }

  private async evidenceOn(references: string[], statements: Statement[]): Promise<Evidence[]> {
    const { party } = this.options;
    const linesByReference = await this.store.statementLines.of(references, countedOf(statements));
    const starts = new Map<string, number>();
    const startOf = ({ statementId }: { statementId: string }): number => {
      if (!starts.has(statementId))
        for (const statement of statements)
          if (statement.id === statementId) starts.set(statementId, this.spanOf(statement).from);
      return starts.get(statementId) ?? 0;
    };
    return (await bookingsOf(this.store, party, references)).map(({ reference, order, isBooked, at }) => {
      const lines = linesByReference.get(reference) ?? [];
      const occurredAt = at ?? lines.reduce((first, line) => Math.min(first, startOf(line)), Infinity);
      const expectation = at === undefined ? 'none' : this.expectationAt(at, statements);
      return { party, reference, lines, order, isBooked, occurredAt, expectation };
    });
  }

  private expectationAt(at: number, statements: Statement[]): Expectation {
    const day = this.timeOf(at).slice(0, 10);
    const statement = statements.find((days) => coversDay(days, day));
    if (!statement) return 'none';
    if (statement.isPruned) return 'pruned';
    return at > this.options.heldIfAfter ? 'held' : 'listed';
  }

  private spanOf({ firstDay, lastDay }: Statement): DaySpan {
    return spanOfDays(firstDay, lastDay, this.options.timezone);
  }
}

/** A cost that was stated once goes with its line, unless that was only pruned. */
function statedCostsOf(evidence: Evidence[], findings: Finding[]): StatedCost[] {
  return evidence.flatMap(({ party, reference, order, isBooked, expectation }, place): StatedCost[] => {
    const { statedCostFen = null } = findings[place] ?? {};
    const isStanding = party.side === 'supplier' && isBooked && order?.requestId === reference;
    const mayHaveOne = isStanding && order.costFen === null && expectation !== 'pruned';
    return order && (mayHaveOne || statedCostFen !== null) ? [[order.orderId, statedCostFen]] : [];
  });
}
