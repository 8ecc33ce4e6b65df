import type { z } from 'zod';
import { InputError } from '../../lib/reasons/errors.js';
import { calendarDay, dayOf, daysBetween } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';

const MAX_DAYS = 1100;

export const periodFields = {
  since: calendarDay.optional().describe('By default, the first of the month'),
  until: calendarDay.optional().describe('By default, today'),
};

export type PeriodQuery = z.output<z.ZodObject<typeof periodFields>>;

export interface Period {
  since: string;
  until: string;
  days: string[];
}

export async function periodOf(context: ServiceContext, query: PeriodQuery): Promise<Period> {
  const { until = await today(context), since = `${until.slice(0, 7)}-01` } = query;
  const days = daysBetween(since, until, MAX_DAYS + 1);
  if (days.length === 0) throw new InputError({ code: 'period-reversed' });
  if (days.length > MAX_DAYS) throw new InputError({ code: 'period-too-long', days: MAX_DAYS });
  return { since, until, days };
}

export async function today({ store, config }: ServiceContext): Promise<string> {
  return dayOf(await store.now(), config.timezone);
}
