// What statements have shown changes without a new file: with time, with the books, and when one ceases to count.
import type { Config } from '../../adapters/settings/schema.js';
import { finished } from '../../adapters/store/statements/overlapping.js';
import type { ClosedScope } from '../../adapters/store/statements/statement-findings.js';
import type { Store } from '../../adapters/store/store.js';
import { prunedUntilOf, type Party, type Statement } from '../../domain/statements/statement.js';
import { DAY_MS } from '../../lib/duration.js';
import { dayOf, spanOfDays } from '../../lib/time/zoned-time.js';
import { StatementReview, type ReviewOptions } from './review.js';
import { holdDaysOf } from './settings.js';

/** Far longer than between two runs, and it bounds the work of each. */
const CHANGES_WITHIN_MS = 30 * DAY_MS;

export class FollowUp {
  private constructor(
    private readonly store: Store,
    readonly options: ReviewOptions,
  ) {}

  static async of(party: Party, store: Store, config: Config): Promise<FollowUp> {
    return new FollowUp(store, {
      party,
      statements: () => store.statements.current(party),
      timezone: config.timezone,
      heldIfAfter: (await store.now()) - holdDaysOf(config, party) * DAY_MS,
      dryRun: false,
    });
  }

  async periodically(): Promise<void> {
    const { statements, bookedOrders } = this.store;
    const { party, timezone } = this.options;
    const current = await statements.current(party);
    // A stop or a crash may have come between adopting one and comparing it.
    for (const statement of current) if (!statement.isReviewed) await this.recheck(statement);
    await this.afterChange();

    // The books may change after a statement has been held against them, as when an order is resolved or reversed.
    const now = await this.store.now();
    const changed = {
      from: prunedUntilOf(current, timezone) + 1,
      until: now,
      changedSince: now - CHANGES_WITHIN_MS,
    };
    await this.recheckDifferences(changed);
    const latest = current.at(-1);
    if (!latest) return;
    for await (const references of bookedOrders.reversed(party, changed))
      await this.review().take(references, latest.id);
  }

  /** What a replaced file had shown or cleared may be so no longer. The references of `reviewed` are up to date. */
  async afterChange(reviewed?: Statement): Promise<void> {
    const { statements, statementLines } = this.store;
    const { party, heldIfAfter, timezone } = this.options;
    const replaced = await statements.replaced(party);
    for (const { id } of replaced)
      for await (const references of statementLines.references(id, reviewed?.id))
        await this.review().take(references, id);
    // What a withdrawn one lacked is in none of its lines.
    for (const { withdrawal, firstDay, lastDay } of replaced)
      if (withdrawal) await this.recheckDifferences(spanOfDays(firstDay, lastDay, timezone));

    const firstHeldDay = dayOf(heldIfAfter, timezone);
    for (const statement of await statements.current(party)) {
      const mayHold = statement.heldCount > 0 || (replaced.length > 0 && statement.lastDay >= firstHeldDay);
      if (mayHold && statement.isReviewed && statement.id !== reviewed?.id) await this.recheck(statement);
    }
    for (const statement of replaced) await statements.discard(statement);
  }

  private async recheckDifferences(closed: ClosedScope): Promise<void> {
    for await (const { references, statementId } of this.store.statementFindings.references(
      this.options.party,
      closed,
    ))
      await this.review().take(references, statementId);
  }

  private async recheck(statement: Statement): Promise<void> {
    const review = this.review();
    // A bill's payment for an unfinished order is held too.
    if (!statement.isReviewed || statement.party.side === 'platform')
      await finished(review.takeListed(statement.id));
    await review.takeUnlisted(statement);
    await this.store.statements.noteReviewed(statement.id, review.report.held);
  }

  private review(): StatementReview {
    return new StatementReview(this.store, this.options);
  }
}
