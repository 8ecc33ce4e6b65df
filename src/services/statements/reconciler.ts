import type { Store } from '../../adapters/store/store.js';
import { clashOf, repetitionIn, replacedBy } from '../../domain/statements/replacement.js';
import { partyOf, type Statement } from '../../domain/statements/statement.js';
import type { ComparisonReport, ReconciliationReport, StatementView } from '../../domain/views/statements.js';
import type { JobContext } from '../../engine/job.js';
import type { Attribution } from '../../engine/records/attribution.js';
import { withSmallHeap } from '../../lib/heap.js';
import { newId, secureRandom } from '../../lib/ids.js';
import { InputError, NotFoundError, RefusedError } from '../../lib/reasons/errors.js';
import { worded } from '../../lib/reasons/reason.js';
import { dayOf } from '../../lib/time/zoned-time.js';
import type { Setup } from '../operations/context.js';
import type { OrderEngine } from '../orders/order-engine.js';
import { doubtAboutStatement } from './doubt.js';
import { FollowUp } from './follow-up.js';
import { statementViewOf } from './queries.js';
import type { ReconciliationRequest } from './request.js';
import { StatementReview, type ReviewOptions } from './review.js';
import { StatementSettler } from './settler.js';
import type { StatementSource } from './source.js';
import { Staging } from './staging.js';

/** Of the work, for the progress bar. Comparing is the rest. */
const READING_PERCENT = 55;

/** Compares a supplier's statement or a platform's bill with the books, both ways. */
export class Reconciler {
  constructor(
    private readonly setup: () => Setup,
    private readonly store: Store,
    private readonly engine: OrderEngine,
  ) {}

  async reconcile(
    source: StatementSource,
    request: ReconciliationRequest,
    context: JobContext,
  ): Promise<ReconciliationReport> {
    const { statements } = this.store;
    const statement = await this.newStatement(source, request, context);
    const earlier = await statements.current(statement.party);
    refuseIfClashing(statement, earlier);

    await statements.begin(statement);
    try {
      return await withSmallHeap(async () => {
        const staging = new Staging(this.store, this.setup().config, statement, {
          signal: context.signal,
          onRead: (share) => context.onProgress?.(Math.floor(READING_PERCENT * share), 100),
        });
        await source.read(staging);
        return this.adoptAndReview(staging, earlier, request, context);
      });
    } finally {
      await statements.discardStaged(statement.id);
    }
  }

  /** Takes back what it showed and cleared. Orders that it settled keep their results. */
  async withdraw(id: string, attribution: Attribution): Promise<StatementView> {
    const statement = await this.store.statements.withdraw(id, attribution);
    if (!statement) throw new NotFoundError({ code: 'no-such-statement', id: id.slice(0, 40) });
    await (await FollowUp.of(statement.party, this.store, this.setup().config)).afterChange();
    return statementViewOf(statement);
  }

  /** What was held becomes a difference with time, and a difference may end, even if no further file comes. */
  async followUp(): Promise<void> {
    for (const party of await this.store.statements.parties())
      await (await FollowUp.of(party, this.store, this.setup().config)).periodically();
  }

  private async newStatement(
    { name, isFetched }: StatementSource,
    { supplier, platform, date: firstDay, until: lastDay = firstDay, apply }: ReconciliationRequest,
    { actor }: JobContext,
  ): Promise<Statement> {
    const { config } = this.setup();
    const now = await this.store.now();
    const [party, today] = [partyOf({ supplier, platform }), dayOf(now, config.timezone)];
    if ((supplier === undefined) === (platform === undefined))
      throw new InputError({ code: 'name-one-party' });
    if (apply && party.side === 'platform') throw new InputError({ code: 'bill-settles-nothing' });
    if (lastDay < firstDay) throw new InputError({ code: 'period-reversed' });
    if (lastDay > today) throw new InputError({ code: 'day-in-future', day: lastDay, today });
    if (
      !config[`${party.side}s`].has(party.name) &&
      !(await this.store.orderSearch.hasAny({ supplier, platform }))
    )
      throw new InputError({ code: 'party-unknown', ...party });
    return {
      ...{ id: newId(now, secureRandom), party, firstDay, lastDay, origin: { name, actor, isFetched } },
      ...{
        lineCount: 0,
        digest: '',
        heldCount: 0,
        totals: null,
        withdrawal: null,
        isReviewed: false,
        isPruned: false,
      },
    };
  }

  private async adoptAndReview(
    staging: Staging,
    earlier: Statement[],
    { apply, confirm, dryRun }: ReconciliationRequest,
    context: JobContext,
  ): Promise<ReconciliationReport> {
    const { store } = this;
    const statement = staging.finish();
    const { id, party } = statement;
    const replaced = replacedBy(statement, earlier);
    const doubt =
      repetitionIn(earlier, statement) ??
      (await doubtAboutStatement(statement, {
        store,
        replaced,
        sample: staging.sample,
        timezone: staging.config.timezone,
      }));
    if (doubt && !confirm && !dryRun) throw new InputError(doubt);
    if (!dryRun)
      await store.statements.adopt(statement, (latest) => stillReplaced(statement, earlier, latest));

    const { config, rules } = this.setup();
    const followUp = await FollowUp.of(party, store, config);
    const asIfAdopted = [statement, ...earlier.filter((other) => !replaced.includes(other))];
    const settling = { supplier: party.name, statementId: id, actor: context.actor, dryRun };
    const report = await this.review(statement, context, {
      ...followUp.options,
      ...(dryRun && { dryRun, statements: () => Promise.resolve(asIfAdopted) }),
      settler: apply ? new StatementSettler(store, this.engine, rules, settling) : undefined,
    });
    if (!dryRun) {
      await store.statements.noteReviewed(id, report.held);
      await followUp.afterChange(statement);
    }
    const { totals, unknownTypes } = staging;
    return {
      ...{ statementId: dryRun ? null : id, ...report, totals, unknownTypes },
      ...{ replaces: replaced.map(statementViewOf), ...worded('doubt', doubt ?? null) },
    };
  }

  private async review(
    statement: Statement,
    { signal, onProgress }: JobContext,
    options: ReviewOptions,
  ): Promise<ComparisonReport> {
    const review = new StatementReview(this.store, options);
    let taken = 0;
    for await (const count of review.takeListed(statement.id)) {
      if (signal?.aborted) throw new RefusedError({ code: 'reconciling-interrupted' });
      taken += count;
      onProgress?.(
        READING_PERCENT + Math.floor(((99 - READING_PERCENT) * taken) / Math.max(1, statement.lineCount)),
        100,
      );
    }
    await review.takeUnlisted(statement);
    onProgress?.(100, 100);
    return review.report;
  }
}

/** It replaces only what it was checked against. */
function stillReplaced(statement: Statement, checked: Statement[], latest: Statement[]): Statement[] {
  refuseIfClashing(statement, latest);
  const unchecked = latest.filter(({ id }) => !checked.some((other) => other.id === id));
  if (replacedBy(statement, unchecked).length > 0 || repetitionIn(unchecked, statement))
    throw new RefusedError({ code: 'statement-overtaken' });
  return replacedBy(statement, latest);
}

function refuseIfClashing(statement: Statement, current: Statement[]): void {
  const clash = clashOf(statement, current);
  if (clash) throw new InputError(clash);
}
