import { expect, test } from '@jest/globals';
import { Cron } from 'croner';
import { cronOptions } from '#src/adapters/settings/cron.js';
import { offlineConfig } from '../support/configs.ts';

const scheduled = (cron) => ({ jobs: { 'retry-failed-orders': { cron, every: undefined } } });
/** A Sunday. */
const FROM = new Date('2026-03-01T10:00:00Z');

test.each([
  ['0 0/5 * * * ?', '03-01T10:05', '03-01T10:10'],
  ['0 0 9 ? * 2', '03-02T09:00', '03-09T09:00'],
  ['0 0 9 ? * MON *', '03-02T09:00', '03-09T09:00'],
  ['0 0 9 ? * 7,1', '03-07T09:00', '03-08T09:00'],
  ['0 0 9 ? * 6#3', '03-20T09:00', '04-17T09:00'],
  ['0 0 9 ? * 6L', '03-27T09:00', '04-24T09:00'],
  ['0 0 9 15 * ?', '03-15T09:00', '04-15T09:00'],
  ['0 0 9 * * MON#2', '03-09T09:00', '04-13T09:00'],
  ['0 9 * * 2', '03-03T09:00', '03-10T09:00'],
  ['0 9 * * 0', '03-08T09:00', '03-15T09:00'],
])('%s runs at %s and %s', (pattern, ...expected) => {
  const { cron } = offlineConfig(scheduled(pattern)).jobs.get('retry-failed-orders');
  const runs = new Cron(cron, { ...cronOptions(cron), timezone: 'UTC' }).nextRuns(2, FROM);
  expect(runs.map((at) => at.toISOString().slice(5, 16))).toEqual(expected);
});

test.each(['0 0 9 * * 2', '0 9 ? * 2', '0 0 9 * * MON,3 *'])('%s could be either dialect', (pattern) =>
  expect(() => offlineConfig(scheduled(pattern))).toThrow('cron must name its weekdays, as in MON'),
);
