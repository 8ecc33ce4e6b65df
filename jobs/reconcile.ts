import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { z } from 'zod';
import { partyOf } from '../src/domain/statements/statement.js';
import type { ReconciliationReport } from '../src/domain/views/statements.js';
import type { Job, JobContext } from '../src/engine/job.js';
import { messageOf } from '../src/lib/errors.js';
import { identifier } from '../src/lib/input/fields.js';
import { calendarDay, dayBefore, dayOf } from '../src/lib/time/zoned-time.js';
import { recordRun } from '../src/services/operations/job-runner.js';
import type { Services } from '../src/services/services.js';
import { FetchSchedule, type DueFetch } from '../src/services/statements/fetch-schedule.js';
import { reconciliationRequest } from '../src/services/statements/request.js';
import { fileSource } from '../src/services/statements/source.js';

/** The report is kept with the run, and the console lists the rest. */
const LISTED = 20;
const HOURLY_MS = 3_600_000;

const parameters = reconciliationRequest.extend({
  date: calendarDay.optional(),
  // Whoever may run a job may not thereby read any file on this machine.
  file: identifier
    .refine((name) => basename(name) === name, 'must be the name of a file in statementFolder')
    .optional(),
});

/** Reconciles a statement that something else has put into the statement folder, or that its supplier can list. */
export default class Reconcile implements Job<typeof parameters> {
  readonly parameters = parameters;
  private readonly schedule: FetchSchedule;

  constructor(private readonly services: Services) {
    this.schedule = new FetchSchedule(services.setup, services.store, services.runtime);
  }

  async tick(): Promise<void> {
    const runEveryMs = this.services.config.jobs.get('reconcile')?.every ?? HOURLY_MS;
    for await (const due of this.schedule.claimDue(runEveryMs)) await this.fetchUnasked(due);
    await this.services.reconciler.followUp();
  }

  async run(given: z.output<typeof parameters>, context: JobContext): Promise<ReconciliationReport> {
    const { config, reconciler, statementFetcher } = this.services;
    const { date = dayBefore(dayOf(Date.now(), config.timezone)), file, ...rest } = given;
    const request = { date, ...rest };
    const name = file ?? basename(`${partyOf(request).name}-${date}.csv`);
    const path = join(resolve(config.directory, config.statementFolder), name);
    return shortened(
      file === undefined && !existsSync(path) && statementFetcher.canFetch(request)
        ? await statementFetcher.reconcile(request, context)
        : await reconciler.reconcile(fileSource({ path, name: path }), request, context),
    );
  }

  /** It is recorded as a run, so that a person can see how it went. */
  private async fetchUnasked(due: DueFetch): Promise<void> {
    const {
      statementFetcher,
      store,
      runtime: { log },
    } = this.services;
    const request = { ...due, confirm: false, dryRun: false };
    const fetch = (context: JobContext): Promise<object> =>
      statementFetcher
        .reconcile(request, context, () => this.schedule.refuseIfLeftToPerson(due))
        .then(shortened);
    try {
      await recordRun(
        store.jobRuns,
        log,
        { job: 'reconcile', given: due, context: { actor: 'schedule' } },
        fetch,
      );
    } catch (error) {
      log.warn({ ...due, cause: messageOf(error) }, 'could not fetch a statement');
    }
  }
}

function shortened(report: ReconciliationReport): ReconciliationReport {
  return {
    ...report,
    settlements: report.settlements.slice(0, LISTED),
    differences: report.differences.slice(0, LISTED),
  };
}
