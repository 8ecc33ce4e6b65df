import { z } from 'zod';
import { identifier, truth } from '../../lib/input/fields.js';
import { calendarDay } from '../../lib/time/zoned-time.js';

export const reconciliationRequest = z.strictObject({
  supplier: identifier,
  date: calendarDay.describe('The day that the statement is for, or its first'),
  until: calendarDay.optional().describe('Its last day'),
  apply: truth.default(false).describe('Settle the open requests that it lists as charged or failed'),
  dryRun: truth.default(false),
});

export type ReconciliationRequest = z.output<typeof reconciliationRequest>;
