import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { dayBefore, dayOf } from '../../lib/time/zoned-time.js';
import { fileSource } from '../../services/statements/source.js';
import type { App } from '../wiring/app.js';
import { formatReconciliation } from './reconcile.js';

/** Whether exactly the planted differences were found. */
export async function reconcileDemo(
  app: App,
  { text, planted }: { text: string; planted: string[] },
): Promise<boolean> {
  const { directory, timezone } = app.config;
  const file = { path: join(directory, 'juhe.csv'), name: 'juhe.csv' };
  writeFileSync(file.path, text);
  console.log(`\njuhe sends its statement, with ${planted.length} differences planted in it.`);

  // Two days, since the demo may have run past midnight.
  const until = dayOf(Date.now(), timezone);
  const report = await app.services.reconciler.reconcile(
    fileSource(file),
    { supplier: 'juhe', date: dayBefore(until), until, apply: false, confirm: false, dryRun: false },
    { actor: 'demo' },
  );
  const found = report.differences.map(({ kind, requestId }) => `${kind} ${requestId}`);
  const isExact = isDeepStrictEqual(found.sort(), planted.toSorted());
  console.log(
    `${formatReconciliation(report, app.config)}\n${isExact ? 'Found exactly those.' : 'THESE ARE NOT THE PLANTED ONES.'}`,
  );
  return isExact;
}
