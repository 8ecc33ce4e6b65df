import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Config } from '../config/schema.js';
import { identifier, truth } from '../input/fields.js';
import { InputError } from '../input/input-error.js';
import type { OrderEngine } from '../orders/order-runner.js';
import { newId, secureRandom } from '../retry/ids.js';
import type { JobContext } from '../retry/job.js';
import { Sheet } from '../sheets/read-sheet.js';
import type { Statement } from '../store/statement-store.js';
import type { Store } from '../store/store.js';
import { DAY_MS } from '../time/duration.js';
import { calendarDay, spanOfDays } from '../time/zoned-time.js';
import { readStatement, statementLayout } from './reading.js';
import { Review, type ReconciliationReport, type ReviewOptions } from './review.js';
import { statementSettings, type StatementSettings } from './settings.js';

/** Of the work, for the progress bar. Comparing is the rest. */
const READING_PERCENT = 55;

export const reconciliationRequest = z.strictObject({
  supplier: identifier,
  date: calendarDay.describe('The day that the statement is for, or its first'),
  until: calendarDay.optional().describe('Its last day'),
  apply: truth.default(false).describe('Settle the open requests that it lists as charged or failed'),
  dryRun: truth.default(false),
});
export type ReconciliationRequest = z.output<typeof reconciliationRequest>;

/** Compares a supplier's statement with the books, both ways. */
export class Reconciler {
  constructor(
    private readonly config: () => Config,
    private readonly store: Store,
    private readonly engine: OrderEngine,
  ) {}

  async reconcile(
    file: { path: string; name: string },
    request: ReconciliationRequest,
    context: JobContext,
  ): Promise<ReconciliationReport> {
    const { supplier, date: firstDay, until: lastDay = firstDay, dryRun } = request;
    const { statements } = this.store;
    if (lastDay < firstDay) throw new InputError('the range ends before it starts');
    const settings = await this.settingsOf(supplier);
    const statement: Statement = {
      id: newId(Date.now(), secureRandom),
      supplier,
      firstDay,
      lastDay,
      lineCount: 0,
      digest: '',
      heldCount: 0,
    };
    replacedBy(statement, await statements.current(supplier));

    await statements.begin(statement);
    try {
      await this.stage(file, statement, settings, context);
      const earlier = await statements.current(supplier);
      const replaced = replacedBy(statement, earlier);
      if (!dryRun) await statements.adopt(statement, (latest) => replacedBy(statement, latest));
      const kept = earlier.filter((other) => !replaced.includes(other));

      const options = await this.optionsFor(supplier, [statement, ...kept], dryRun);
      const report = await this.review(
        statement,
        { ...options, appliedBy: request.apply ? context.actor : undefined },
        context,
      );
      if (!dryRun) await this.followUp(kept, replaced.length > 0 ? statement : undefined, options);
      return report;
    } finally {
      await statements.discardUnused(statement.id);
    }
  }

  /** A request that was held becomes a difference with time, even if no further file comes. */
  async expireHolds(): Promise<void> {
    for (const supplier of await this.store.statements.suppliersWithHolds()) {
      const current = await this.store.statements.current(supplier);
      await this.followUp(current, undefined, await this.optionsFor(supplier, current, false));
    }
  }

  /** One that was dropped may still send a last statement. */
  private async settingsOf(supplier: string): Promise<StatementSettings> {
    const settings = this.config().suppliers.get(supplier)?.statement;
    if (!settings && !(await this.store.orderSearch.hasAny({ supplier })))
      throw new InputError(`supplier ${supplier} is not configured and has no orders`);
    return settings ?? statementSettings.parse({});
  }

  private async optionsFor(supplier: string, current: Statement[], dryRun: boolean): Promise<ReviewOptions> {
    const { holdDays } = this.config().suppliers.get(supplier)?.statement ?? statementSettings.parse({});
    return {
      supplier,
      statementIds: new Set(current.map(({ id }) => id)),
      heldIfSentAfter: (await this.store.now()) - holdDays * DAY_MS,
      dryRun,
    };
  }

  /** Lines are stored as they are read, so memory does not grow with the file. They count only once it is adopted. */
  private stage(
    file: { path: string; name: string },
    statement: Statement,
    settings: StatementSettings,
    { signal, onProgress }: JobContext,
  ): Promise<void> {
    return Sheet.with(file, statementLayout(statement.supplier, settings), async (sheet) => {
      const digest = createHash('sha256');
      let storing = Promise.resolve();
      try {
        for await (const lines of readStatement(sheet, settings)) {
          await storing;
          if (signal?.aborted) throw new Error('it was interrupted, and nothing is stored');
          storing = this.store.statements.addLines(statement.id, lines);
          storing.catch(() => undefined);
          statement.lineCount += lines.length;
          digest.update(lines.map(({ requestId, meaning }) => `${requestId} ${meaning}\n`).join(''));
          onProgress?.(Math.floor(READING_PERCENT * sheet.shareRead), 100);
        }
      } finally {
        await storing;
      }
      statement.digest = digest.digest('base64url');
    });
  }

  private async review(
    statement: Statement,
    options: ReviewOptions,
    { signal, onProgress }: JobContext,
  ): Promise<ReconciliationReport> {
    const review = new Review(this.store, this.engine, options);
    let taken = 0;
    for await (const requestIds of this.store.statements.requestIds(statement.id)) {
      if (signal?.aborted) throw new Error('it was interrupted; give the same file again to finish');
      await review.take(requestIds, statement.id);
      taken += requestIds.length;
      onProgress?.(
        READING_PERCENT + Math.floor(((99 - READING_PERCENT) * taken) / Math.max(1, statement.lineCount)),
        100,
      );
    }
    await this.reviewAbsences(statement, review, options);
    onProgress?.(100, 100);
    return review.report;
  }

  private async reviewAbsences(
    statement: Statement,
    review: Review,
    { statementIds, dryRun }: ReviewOptions,
  ): Promise<void> {
    const span = spanOfDays(statement.firstDay, statement.lastDay, this.config().timezone);
    for await (const requestIds of this.store.statementFindings.unlistedRequests(
      statement.supplier,
      span,
      statementIds,
    ))
      await review.take(requestIds, statement.id);
    if (!dryRun) await this.store.statements.noteHeld(statement.id, review.report.held);
  }

  /** What the file that `replacement` replaced had shown, or had cleared on a day nearby, may be so no longer. */
  private async followUp(
    others: Statement[],
    replacement: Statement | undefined,
    options: ReviewOptions,
  ): Promise<void> {
    for await (const { requestIds, statementId } of this.store.statementFindings.ofReplacedStatements(
      options.supplier,
      options.statementIds,
    ))
      await new Review(this.store, this.engine, options).take(requestIds, statementId);
    const dayBefore = others.findLast(({ lastDay }) => replacement && lastDay < replacement.firstDay);
    for (const other of others) {
      if (other.heldCount > 0 || other === dayBefore)
        await this.reviewAbsences(other, new Review(this.store, this.engine, options), options);
    }
  }
}

/** Throws if the two could not stand side by side, and the new one does not cover the old. */
function replacedBy({ firstDay, lastDay, digest, lineCount }: Statement, earlier: Statement[]): Statement[] {
  return earlier.filter((other) => {
    const days = other.firstDay === other.lastDay ? other.firstDay : `${other.firstDay} to ${other.lastDay}`;
    if (other.firstDay >= firstDay && other.lastDay <= lastDay) return true;
    if (other.firstDay <= lastDay && other.lastDay >= firstDay)
      throw new InputError(
        `an earlier statement covers ${days}; a file that replaces it must cover all of that`,
      );
    if (lineCount > 0 && other.digest === digest)
      throw new InputError(
        `this file is already the statement for ${days}; if that was a mistake, give that day its right file first`,
      );
    return false;
  });
}
