import type { Store } from '../../adapters/store/store.js';
import { supplierDestination } from '../../domain/orders/destination.js';
import {
  isFetchDue,
  isLeftToPerson,
  LOOK_BACK_DAYS,
  statementOfDay,
} from '../../domain/statements/fetch-plan.js';
import type { Statement } from '../../domain/statements/statement.js';
import type { Runtime } from '../../engine/runner.js';
import { DAY_MS } from '../../lib/duration.js';
import { RefusedError } from '../../lib/reasons/errors.js';
import { dayBefore, dayOf, daysBetween, spanOfDays } from '../../lib/time/zoned-time.js';
import type { Setup } from '../operations/context.js';

/** The last requests of a day need a moment to be listed. */
const FINISHED_AFTER_MS = 10 * 60_000;

export interface DueFetch {
  supplier: string;
  date: string;
  apply: boolean;
}

/** Finds the days that are to be fetched without being asked for. */
export class FetchSchedule {
  constructor(
    private readonly setup: () => Setup,
    private readonly store: Store,
    private readonly runtime: Runtime,
  ) {}

  /** Oldest first. Each is claimed as it is given, so that no other node takes it too. */
  async *claimDue(runEveryMs: number): AsyncIterable<DueFetch> {
    const { config, rules } = this.setup();
    const { destinations } = this.runtime;
    const finishedAt = (await this.store.now()) - FINISHED_AFTER_MS;
    const firstDay = dayOf(finishedAt - LOOK_BACK_DAYS * DAY_MS, config.timezone);
    const days = daysBetween(firstDay, dayBefore(dayOf(finishedAt, config.timezone)), LOOK_BACK_DAYS);
    await this.store.fetches.forgetBefore(firstDay);

    for (const [supplier, { autoReconcile }] of config.suppliers) {
      if (autoReconcile === 'off' || !rules.suppliers.get(supplier)?.canList) continue;
      for (const date of days) {
        if (destinations.isStopped || this.store.guard.isHalted || this.setup().config !== config) return;
        if (destinations.isPaused(supplierDestination(supplier))) break;
        if (await this.claim(supplier, date, runEveryMs))
          yield { supplier, date, apply: autoReconcile === 'apply' };
      }
    }
  }

  /** A person may act while the pages are being read. */
  async refuseIfLeftToPerson({ supplier, date }: DueFetch): Promise<void> {
    if (isLeftToPerson(await this.statementsOf(supplier, date), date))
      throw new RefusedError({ code: 'fetch-overtaken', day: date });
  }

  private async claim(supplier: string, day: string, runEveryMs: number): Promise<boolean> {
    const { fetches } = this.store;
    const lastFetch = await fetches.last({ supplier, day });
    const statements = await this.statementsOf(supplier, day);
    const current = statementOfDay(statements, day);
    const mayListHeld = (statementOfDay(statements, dayBefore(day))?.heldCount ?? 0) > 0;
    const span = spanOfDays(day, day, this.setup().config.timezone);
    const facts = {
      ...{ day, statements, lastFetch },
      expectsRequests: !current && (mayListHeld || (await fetches.hasRequests(supplier, span))),
      hasOpenDiscrepancies: current !== undefined && (await fetches.hasOpenDiscrepancies(supplier, span)),
    };
    const isDue = isFetchDue(facts, { now: await this.store.now(), runEveryMs });
    return isDue && fetches.claim({ supplier, day }, lastFetch);
  }

  private statementsOf(supplier: string, day: string): Promise<Statement[]> {
    return this.store.statements.list({
      supplier,
      since: dayBefore(day),
      until: day,
      includeWithdrawn: true,
    });
  }
}
