// Reads both Unix's cron and Quartz's, which XXL-JOB uses. Their weekdays begin at 0 and at 1.
import { Cron, type CronOptions } from 'croner';
import { text } from '../../lib/input/setting-fields.js';

const UNIX_FIELDS = 5;
/** Digits that are neither a step nor the "nth" of `MON#2`. */
const WEEKDAY_NUMBER = /(?<![/#\d])\d/;

export const cronPattern = text
  .refine(canComeTrue, {
    error: 'must be a cron pattern that can come true, such as "*/5 * * * *"',
    abort: true,
  })
  .refine(
    (pattern) => dialectOf(pattern) !== 'unclear' || !WEEKDAY_NUMBER.test(weekdaysOf(pattern)),
    'must name its weekdays, as in MON or MON-FRI: 2 is Monday in Quartz and Tuesday in Unix, and this could be either',
  );

export function cronOptions(pattern: string): CronOptions {
  // A sloppy range is Quartz's `0/5`.
  return { sloppyRanges: true, alternativeWeekdays: dialectOf(pattern) === 'quartz' };
}

/** Quartz demands both the seconds and a `?`, and Unix has neither. */
function dialectOf(pattern: string): 'unix' | 'quartz' | 'unclear' {
  if (hasSeconds(pattern) !== pattern.includes('?')) return 'unclear';
  return hasSeconds(pattern) ? 'quartz' : 'unix';
}

function hasSeconds(pattern: string): boolean {
  return pattern.split(/\s+/).length > UNIX_FIELDS;
}

function weekdaysOf(pattern: string): string {
  return pattern.split(/\s+/)[hasSeconds(pattern) ? 5 : 4] ?? '';
}

function canComeTrue(pattern: string): boolean {
  try {
    return new Cron(pattern, cronOptions(pattern)).nextRun() !== null;
  } catch {
    return false;
  }
}
