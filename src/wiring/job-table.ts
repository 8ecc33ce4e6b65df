import type { ContainerInstance } from 'typedi';
import { CheckBalances } from '../../jobs/check-balances.js';
import { Reconcile } from '../../jobs/reconcile.js';
import { Retention } from '../../jobs/retention.js';
import { RetryFailedOrders } from '../../jobs/retry-failed-orders.js';
import { RetryMessages } from '../../jobs/retry-messages.js';
import { SendAlerts } from '../../jobs/send-alerts.js';
import { loadConfig } from '../config/load.js';
import type { Config, Schedule } from '../config/schema.js';
import { InputError } from '../input/input-error.js';
import type { Job } from '../retry/job.js';
import { askBalanceWith, type Setup } from './setup.js';
import { DESTINATIONS, LOG, MESSAGE_ENGINE, ORDER_ENGINE, RECONCILER, SETUP, STORE } from './tokens.js';

interface JobBinding {
  defaultSchedule: Schedule;
  /** A timer's first run comes no later than this. */
  firstRunMs?: number;
  create: (container: ContainerInstance, setup: () => Setup) => Job;
}

export const JOBS = new Map<string, JobBinding>([
  [
    'retry-failed-orders',
    {
      defaultSchedule: { every: 1000 },
      create: (parts, setup) =>
        new RetryFailedOrders(() => setup().config, parts.get(STORE).orderSearch, parts.get(ORDER_ENGINE)),
    },
  ],
  [
    'retry-messages',
    {
      defaultSchedule: { every: 1000 },
      create: (parts, setup) =>
        new RetryMessages(() => setup().config, parts.get(STORE).messageSearch, parts.get(MESSAGE_ENGINE)),
    },
  ],
  [
    'check-balances',
    {
      defaultSchedule: { every: 5 * 60_000 },
      firstRunMs: 15_000,
      create: (parts, setup) =>
        new CheckBalances(
          () => setup().rules,
          (supplier) => askBalanceWith(setup(), supplier),
          parts.get(DESTINATIONS),
          parts.get(STORE).destinations,
          parts.get(LOG),
        ),
    },
  ],
  [
    'send-alerts',
    { defaultSchedule: { every: 15_000 }, create: (parts, setup) => new SendAlerts(setup, parts.get(STORE)) },
  ],
  [
    'retention',
    {
      defaultSchedule: { every: 60_000 },
      create: (parts, setup) => new Retention(() => setup().config, parts.get(STORE)),
    },
  ],
  [
    'reconcile',
    {
      defaultSchedule: { every: 3_600_000 },
      firstRunMs: 60_000,
      create: (parts, setup) => new Reconcile(() => setup().config, parts.get(RECONCILER)),
    },
  ],
]);

export function createJobs(container: ContainerInstance): Map<string, Job> {
  return new Map([...JOBS].map(([name, { create }]) => [name, create(container, container.get(SETUP))]));
}

export function describeUnknownJob(name: string): string {
  return `${name} is not a job; the jobs are ${[...JOBS.keys()].join(', ')}`;
}

/** Loads a configuration, and checks the one thing that only this table knows. */
export function loadConfigWithJobs(file: string, environment?: Record<string, string>): Config {
  const config = loadConfig(file, environment);
  const unknown = [...config.jobs.keys()].find((name) => !JOBS.has(name));
  if (unknown !== undefined) throw new InputError(`${file}: jobs.${describeUnknownJob(unknown)}`);
  return config;
}
