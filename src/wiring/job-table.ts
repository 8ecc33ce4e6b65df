import type { ContainerInstance } from 'typedi';
import { RetryFailedOrders } from '../../jobs/retry-failed-orders.js';
import { loadConfig } from '../config/load.js';
import type { Config, Schedule } from '../config/schema.js';
import { InputError } from '../input/input-error.js';
import type { Job } from '../retry/job.js';
import { BACKLOG, RUNNER, SETUP, STORE } from './tokens.js';

interface JobBinding {
  defaultSchedule: Schedule;
  create: (container: ContainerInstance, config: () => Config) => Job;
}

export const JOBS = new Map<string, JobBinding>([
  [
    'retry-failed-orders',
    {
      defaultSchedule: { every: 1000 },
      create: (parts, config) =>
        new RetryFailedOrders(config, parts.get(STORE), parts.get(RUNNER), parts.get(BACKLOG)),
    },
  ],
]);

export function createJobs(container: ContainerInstance): Map<string, Job> {
  const config = (): Config => container.get(SETUP)().config;
  return new Map([...JOBS].map(([name, { create }]) => [name, create(container, config)]));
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
