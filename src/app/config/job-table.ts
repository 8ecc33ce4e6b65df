import type { Job } from '../../engine/job.js';
import type { Services } from '../../services/services.js';

interface JobEntry {
  /** Its schedule, unless the configuration gives another. */
  every: number;
  /** A timer's first run comes no later than this. */
  firstRunMs?: number;
  /** Most commands run no job, and start sooner without them. */
  load: () => Promise<{ default: new (services: Services) => Job }>;
}

export const JOBS = new Map<string, JobEntry>([
  ['retry-failed-orders', { every: 1000, load: () => import('../../../jobs/retry-failed-orders.js') }],
  ['retry-messages', { every: 1000, load: () => import('../../../jobs/retry-messages.js') }],
  [
    'check-balances',
    { every: 300_000, firstRunMs: 15_000, load: () => import('../../../jobs/check-balances.js') },
  ],
  ['renew-tokens', { every: 250, firstRunMs: 0, load: () => import('../../../jobs/renew-tokens.js') }],
  ['send-alerts', { every: 15_000, load: () => import('../../../jobs/send-alerts.js') }],
  ['retention', { every: 60_000, load: () => import('../../../jobs/retention.js') }],
  ['reconcile', { every: 3_600_000, firstRunMs: 60_000, load: () => import('../../../jobs/reconcile.js') }],
]);

export async function loadJobs(): Promise<(services: Services) => Map<string, Job>> {
  const classes = await Promise.all(
    [...JOBS].map(async ([name, { load }]) => [name, (await load()).default] as const),
  );
  return (services) => new Map(classes.map(([name, JobClass]) => [name, new JobClass(services)]));
}
