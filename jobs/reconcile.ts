import { basename, join, resolve } from 'node:path';
import type { z } from 'zod';
import { partyOf } from '../src/domain/statements/statement.js';
import type { ReconciliationReport } from '../src/domain/views/statements.js';
import type { Job, JobContext } from '../src/engine/job.js';
import { identifier } from '../src/lib/input/fields.js';
import { calendarDay, dayBefore, dayOf } from '../src/lib/time/zoned-time.js';
import type { Services } from '../src/services/services.js';
import { reconciliationRequest } from '../src/services/statements/request.js';
import { fileSource } from '../src/services/statements/source.js';

/** The report is kept with the run, and the console lists the rest. */
const LISTED = 20;

const parameters = reconciliationRequest.extend({
  date: calendarDay.optional(),
  // Whoever may run a job may not thereby read any file on this machine.
  file: identifier
    .refine((name) => basename(name) === name, 'must be the name of a file in statementFolder')
    .optional(),
});

/** Reconciles a statement that something else has put into the statement folder. */
export default class Reconcile implements Job<typeof parameters> {
  readonly parameters = parameters;

  constructor(private readonly services: Services) {}

  tick(): Promise<void> {
    return this.services.reconciler.followUp();
  }

  async run(given: z.output<typeof parameters>, context: JobContext): Promise<ReconciliationReport> {
    const { directory, statementFolder, timezone } = this.services.config;
    const { date = dayBefore(dayOf(Date.now(), timezone)), file, ...request } = given;
    const name = file ?? basename(`${partyOf(request).name}-${date}.csv`);
    const path = join(resolve(directory, statementFolder), name);
    const report = await this.services.reconciler.reconcile(
      fileSource({ path, name: path }),
      { date, ...request },
      context,
    );
    return {
      ...report,
      settlements: report.settlements.slice(0, LISTED),
      differences: report.differences.slice(0, LISTED),
    };
  }
}
