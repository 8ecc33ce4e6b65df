import { basename, join, resolve } from 'node:path';
import type { Config } from '../src/config/schema.js';
import { identifier } from '../src/input/fields.js';
import { validate } from '../src/input/input-error.js';
import type { Job, JobContext } from '../src/retry/job.js';
import { reconciliationRequest, type Reconciler } from '../src/statements/reconciler.js';
import type { ReconciliationReport } from '../src/statements/review.js';
import { calendarDay, dayBefore, dayOf } from '../src/time/zoned-time.js';

/** The report is kept with the run, and the console lists the rest. */
const LISTED = 20;

/** Reconciles a statement that something else has put into the statement folder. */
export class Reconcile implements Job {
  readonly parameters = reconciliationRequest.extend({
    date: calendarDay.optional(),
    // Whoever may run a job may not thereby read any file on this machine.
    file: identifier
      .refine((name) => basename(name) === name, 'must be the name of a file in statementFolder')
      .optional(),
  });

  constructor(
    private readonly config: () => Config,
    private readonly reconciler: Reconciler,
  ) {}

  tick(): Promise<void> {
    return this.reconciler.expireHolds();
  }

  async run(given: unknown, context: JobContext): Promise<ReconciliationReport> {
    const { directory, statementFolder, timezone } = this.config();
    const {
      date = dayBefore(dayOf(Date.now(), timezone)),
      file,
      ...request
    } = validate(this.parameters, given, 'the parameters');
    const name = file ?? basename(`${request.supplier}-${date}.csv`);
    const path = join(resolve(directory, statementFolder), name);
    const report = await this.reconciler.reconcile({ path, name: path }, { date, ...request }, context);
    return {
      ...report,
      settlements: report.settlements.slice(0, LISTED),
      differences: report.differences.slice(0, LISTED),
    };
  }
}
