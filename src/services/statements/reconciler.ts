import { createHash } from 'node:crypto';
import { statementSettings, type StatementSettings } from '../../adapters/statements/settings.js';
import { SignCheck } from '../../adapters/statements/sign-check.js';
import { overlapping } from '../../adapters/store/statements/overlapping.js';
import type { Statement } from '../../adapters/store/statements/statement-store.js';
import type { Store } from '../../adapters/store/store.js';
import type { ReconciliationReport } from '../../domain/views/books.js';
import type { JobContext } from '../../engine/job.js';
import { DAY_MS } from '../../lib/duration.js';
import { InputError } from '../../lib/errors.js';
import { withSmallHeap } from '../../lib/heap.js';
import { newId, secureRandom } from '../../lib/ids.js';
import { spanOfDays, timeFormatter } from '../../lib/time/zoned-time.js';
import type { Setup } from '../operations/context.js';
import type { OrderEngine } from '../orders/order-engine.js';
import type { ReconciliationRequest } from './request.js';
import { StatementReview, type ReviewOptions } from './review.js';
import { StatementSettler } from './settler.js';

/** Of the work, for the progress bar. Comparing is the rest. */
const READING_PERCENT = 55;

/** Compares a supplier's statement with the books, both ways. */
export class Reconciler {
  constructor(
    private readonly setup: () => Setup,
    private readonly store: Store,
    private readonly engine: OrderEngine,
  ) {}

  reconcile(
    file: { path: string; name: string },
    request: ReconciliationRequest,
    context: JobContext,
  ): Promise<ReconciliationReport> {
    return withSmallHeap(() => this.stageAndReview(file, request, context));
  }

  /** A request that was held becomes a difference with time, even if no further file comes. */
  async expireHolds(): Promise<void> {
    for (const supplier of await this.store.statements.suppliersToFollowUp())
      await this.followUp(await this.optionsFor(supplier));
  }

  private async stageAndReview(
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
    refuseIfClashing(statement, await statements.current(supplier));

    await statements.begin(statement);
    try {
      await this.stage(file, statement, settings, context);
      const earlier = await statements.current(supplier);
      const replaced = replacedBy(statement, earlier);
      if (!dryRun) await statements.adopt(statement, (latest) => replacedBy(statement, latest));

      const options = await this.optionsFor(supplier);
      const asIfAdopted = [statement, ...earlier.filter((other) => !replaced.includes(other))];
      const settler = new StatementSettler(this.store, this.engine, this.setup().rules, {
        supplier,
        statementId: statement.id,
        actor: context.actor,
        dryRun,
      });
      const report = await this.review(
        statement,
        {
          ...options,
          ...(dryRun && { dryRun, statements: () => Promise.resolve(asIfAdopted) }),
          settler: request.apply ? settler : undefined,
        },
        context,
      );
      if (!dryRun) await this.followUp(options, statement);
      return report;
    } finally {
      await statements.discardStaged(statement.id);
    }
  }

  /** One that was dropped may still send a last statement. */
  private async settingsOf(supplier: string): Promise<StatementSettings> {
    const settings = this.setup().config.suppliers.get(supplier)?.statement;
    if (!settings && !(await this.store.orderSearch.hasAny({ supplier })))
      throw new InputError(`supplier ${supplier} is not configured and has no orders`);
    return settings ?? statementSettings.parse({});
  }

  private async optionsFor(supplier: string): Promise<ReviewOptions> {
    const { suppliers, timezone } = this.setup().config;
    const { holdDays } = suppliers.get(supplier)?.statement ?? statementSettings.parse({});
    const timeOf = timeFormatter(timezone);
    return {
      supplier,
      statements: () => this.store.statements.current(supplier),
      dayOf: (epochMs) => timeOf(epochMs).slice(0, 10),
      heldIfSentAfter: (await this.store.now()) - holdDays * DAY_MS,
      dryRun: false,
    };
  }

  /** Lines are stored as they are read, so memory does not grow with the file. They count only once it is adopted. */
  private async stage(
    file: { path: string; name: string },
    statement: Statement,
    settings: StatementSettings,
    { signal, onProgress }: JobContext,
  ): Promise<void> {
    // The readers of CSV and xlsx are slow to load, and most processes read no file.
    const [{ Sheet }, { readStatement, statementLayout }] = await Promise.all([
      import('../../adapters/sheets/read-sheet.js'),
      import('../../adapters/statements/reading.js'),
    ]);
    return Sheet.with(file, statementLayout(statement.supplier, settings), async (sheet) => {
      const digest = createHash('sha256');
      const writes: Promise<void>[] = [];
      const signs = new SignCheck(statement.supplier, settings.negativeCharges, async (requestIds) => {
        await Promise.all(writes);
        return this.chargedAmong(requestIds, statement);
      });
      const stored = overlapping(readStatement(sheet, settings, signs), async (lines) => {
        digest.update(lines.map(({ requestId, meaning }) => `${requestId} ${meaning}\n`).join(''));
        const write = this.store.statements.addLines(statement.id, lines);
        writes.push(write);
        await write;
        return lines.length;
      });
      for await (const lineCount of stored) {
        if (signal?.aborted) throw new Error('it was interrupted, and nothing is stored');
        statement.lineCount += lineCount;
        onProgress?.(Math.floor(READING_PERCENT * sheet.shareRead), 100);
      }
      statement.digest = digest.digest('base64url');
    });
  }

  /** By the statements that will count once this one does. */
  private async chargedAmong(requestIds: string[], statement: Statement): Promise<string[]> {
    const { statements } = this.store;
    const kept = (await statements.current(statement.supplier)).filter((other) => !covers(statement, other));
    const lines = await statements.linesOf(requestIds, new Set([statement, ...kept].map(({ id }) => id)));
    return requestIds.filter((id) => lines.get(id)?.some(({ meaning }) => meaning === 'charged'));
  }

  private async review(
    statement: Statement,
    options: ReviewOptions,
    { signal, onProgress }: JobContext,
  ): Promise<ReconciliationReport> {
    const review = new StatementReview(this.store, options);
    let taken = 0;
    for await (const count of review.takeListed(statement.id)) {
      if (signal?.aborted) throw new Error('it was interrupted; give the same file again to finish');
      taken += count;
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
    { id, supplier, firstDay, lastDay }: Statement,
    review: StatementReview,
    { statements, dryRun }: ReviewOptions,
  ): Promise<void> {
    const span = spanOfDays(firstDay, lastDay, this.setup().config.timezone);
    const counted = new Set((await statements()).map((statement) => statement.id));
    for await (const requestIds of this.store.statementFindings.unlistedRequests(supplier, span, counted))
      await review.take(requestIds, id);
    if (!dryRun) await this.store.statements.noteHeld(id, review.report.held);
  }

  /** What a replaced file had shown or cleared may be so no longer. The requests of `reviewed` are up to date. */
  private async followUp(options: ReviewOptions, reviewed?: Statement): Promise<void> {
    const { statements } = this.store;
    const replacedIds = await statements.replacedIds(options.supplier);
    for (const id of replacedIds) {
      for await (const requestIds of statements.requestIds(id, reviewed?.id))
        await new StatementReview(this.store, options).take(requestIds, id);
    }
    const firstHeldDay = options.dayOf(options.heldIfSentAfter);
    for (const statement of await options.statements()) {
      const mayHold =
        statement.heldCount > 0 || (replacedIds.length > 0 && statement.lastDay >= firstHeldDay);
      if (mayHold && statement.id !== reviewed?.id)
        await this.reviewAbsences(statement, new StatementReview(this.store, options), options);
    }
    for (const id of replacedIds) await statements.discard(id);
  }
}

function replacedBy(statement: Statement, earlier: Statement[]): Statement[] {
  refuseIfClashing(statement, earlier);
  return earlier.filter((other) => covers(statement, other));
}

function refuseIfClashing(statement: Statement, earlier: Statement[]): void {
  const { firstDay, lastDay, digest, lineCount } = statement;
  for (const other of earlier) {
    if (covers(statement, other)) continue;
    const days = other.firstDay === other.lastDay ? other.firstDay : `${other.firstDay} to ${other.lastDay}`;
    if (other.firstDay <= lastDay && other.lastDay >= firstDay)
      throw new InputError(
        `an earlier statement covers ${days}; a file that replaces it must cover all of that`,
      );
    if (lineCount > 0 && other.digest === digest)
      throw new InputError(
        `this file is already the statement for ${days}; if that was a mistake, give that day its right file first`,
      );
  }
}

function covers({ firstDay, lastDay }: Statement, other: Statement): boolean {
  return firstDay <= other.firstDay && other.lastDay <= lastDay;
}
