import dayjs from 'dayjs';
import timezone from 'dayjs/plugin/timezone.js';
import utc from 'dayjs/plugin/utc.js';
import { z } from 'zod';
import { requiredOr } from '../input/fields.js';
import { InputError } from '../reasons/errors.js';

dayjs.extend(utc);
dayjs.extend(timezone);

const WALL_CLOCK = 'YYYY-MM-DD HH:mm:ss';
const DAY = 'YYYY-MM-DD';
/** No zone changes its offset within one. */
export const QUARTER_HOUR_MS = 900_000;
/** As spreadsheets write it, with the year first. */
const LOOSE_TIME =
  /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ]+(\d\d?):(\d\d)(?::([0-5]\d)(?:\.\d+)?)?)?$/;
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

/** `formatTime` for a great many times, since asking for a zone's offset is slow. */
export function timeFormatter(zone: string): (epochMs: number) => string {
  const offsetsMinutes = new Map<number, number>();
  return (epochMs) => {
    const quarter = Math.floor(epochMs / QUARTER_HOUR_MS);
    const offsetMinutes = offsetsMinutes.get(quarter) ?? dayjs(epochMs).tz(zone).utcOffset();
    offsetsMinutes.set(quarter, offsetMinutes);
    return dayjs.utc(epochMs + offsetMinutes * 60_000).format(WALL_CLOCK);
  };
}

/** For a great many times in a file. */
export function timeReader(zone: string): (text: string, name: string) => number {
  const hours = new Map<string, number | undefined>();
  const read = (text: string): number | undefined => {
    const [, year, ...parts] = LOOSE_TIME.exec(text) ?? [];
    if (year === undefined) return readTime(text, zone, 'start');
    const [month, day, hour, minute, second] = parts.map((part: string | undefined) =>
      (part ?? '0').padStart(2, '0'),
    );
    const wholeHour = `${year}-${String(month)}-${String(day)} ${String(hour)}:00`;
    if (!hours.has(wholeHour)) hours.set(wholeHour, readTime(wholeHour, zone, 'start'));
    const hourAt = hours.get(wholeHour);
    return hourAt === undefined || Number(minute) > 59
      ? undefined
      : hourAt + Number(minute) * 60_000 + Number(second) * 1000;
  };
  return (text, name) => {
    const time = read(text);
    if (time === undefined || time < 0)
      throw new InputError({ code: 'cell-not-a-time', field: name, text: text.slice(0, 40) });
    return time;
  };
}

export const calendarDay = z
  .string(requiredOr('must be a day such as 2026-03-01'))
  .refine(
    (day) => /^\d{4}-\d\d-\d\d$/.test(day) && dayjs.utc(day).format(DAY) === day,
    'must be a day such as 2026-03-01',
  );

export function dayOf(epochMs: number, zone: string): string {
  return formatTime(epochMs, zone, DAY);
}

export function dayBefore(day: string): string {
  return dayjs.utc(day).subtract(1, 'day').format(DAY);
}

export function daysBetween(first: string, last: string, limit: number): string[] {
  const length = Math.min(limit, dayjs.utc(last).diff(dayjs.utc(first), 'day') + 1);
  return Array.from({ length }, (_, offset) => dayjs.utc(first).add(offset, 'day').format(DAY));
}

/** Both ends are inclusive. */
export function spanOfDays(first: string, last: string, zone: string): { from: number; until: number } {
  return { from: readTime(first, zone, 'start') ?? 0, until: readTime(last, zone, 'end') ?? 0 };
}

export type DaySpan = ReturnType<typeof spanOfDays>;

let latestSpan: DaySpan & { zone: string } = { zone: '', from: 0, until: 0 };

/** The day that a moment falls in. Nearly every call asks for today, which is slow to work out. */
export function spanOfDayAt(epochMs: number, zone: string): DaySpan {
  if (latestSpan.zone === zone && latestSpan.from <= epochMs && epochMs <= latestSpan.until)
    return latestSpan;
  const day = dayOf(epochMs, zone);
  latestSpan = { zone, ...spanOfDays(day, day, zone) };
  return latestSpan;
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

/** In China, whatever the configured zone. */
export function compactTimestamp(): string {
  return formatChinaTime(Date.now(), 'YYYYMMDDHHmmss');
}
