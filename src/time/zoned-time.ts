import dayjs from 'dayjs';
import timezone from 'dayjs/plugin/timezone.js';
import utc from 'dayjs/plugin/utc.js';
import { z } from 'zod';

dayjs.extend(utc);
dayjs.extend(timezone);

const WALL_CLOCK = 'YYYY-MM-DD HH:mm:ss';
const EPOCH_MS = /^(0|\d{11,14})$/;
const WRITTEN_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d{1,9})?(Z|[+-]\d\d:?\d\d)?)?$/;
const EXPECTED = 'must be ISO 8601, YYYY-MM-DD, YYYY-MM-DD HH:mm:ss or epoch milliseconds';

export function isTimeZone(name: string): boolean {
  try {
    dayjs().tz(name);
    return name !== '';
  } catch {
    return false;
  }
}

export function formatTime(epochMs: number, zone: string, pattern = WALL_CLOCK): string {
  // Formatting the zoned value itself goes wrong in the hour that the process's own zone skips.
  const offsetMinutes = dayjs(epochMs).tz(zone).utcOffset();
  return dayjs.utc(epochMs).add(offsetMinutes, 'minute').format(pattern);
}

export function formatChinaTime(epochMs: number, pattern: string): string {
  return dayjs.utc(epochMs).add(8, 'hour').format(pattern);
}

/** One end of a time range, inclusive: as an end, a bare day means the whole of that day. */
export function timeBound(zone: string, end: 'start' | 'end'): z.ZodType<number> {
  return z
    .union([z.string(), z.number()], EXPECTED)
    .transform((value) => readTime(String(value).trim(), zone, end))
    .pipe(z.number(EXPECTED));
}

function readTime(text: string, zone: string, end: 'start' | 'end'): number | undefined {
  if (EPOCH_MS.test(text)) return Number(text);
  const [, day, minute, second, fraction, offset] = WRITTEN_TIME.exec(text) ?? [];
  if (day === undefined) return undefined;

  const [lastMinute, lastSecond, lastFraction] =
    end === 'end' ? ['23:59', ':59', '.999'] : ['00:00', ':00', '.000'];
  const wallClock = `${day} ${minute ?? lastMinute}${second ?? lastSecond}`;
  // dayjs rolls 30 February over into March.
  if (dayjs.utc(wallClock).format(WALL_CLOCK) !== wallClock) return undefined;

  const wholeSecond = offset ? Date.parse(wallClock.replace(' ', 'T') + offset) : +dayjs.tz(wallClock, zone);
  if (Number.isNaN(wholeSecond)) return undefined;
  return wholeSecond + Math.round(Number(fraction ?? lastFraction) * 1000);
}
