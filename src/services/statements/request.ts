import { z } from 'zod';
import { identifier, truth } from '../../lib/input/fields.js';
import { calendarDay } from '../../lib/time/zoned-time.js';

export const reconciliationRequest = z.strictObject({
  supplier: identifier.optional().describe('Whose statement it is'),
  platform: identifier.optional().describe('In place of a supplier: whose bill it is'),
  date: calendarDay.describe('The day that the statement is for, or its first'),
  until: calendarDay.optional().describe('Its last day'),
  apply: truth.default(false).describe('Settle the open requests that it lists as charged or failed'),
  confirm: truth.default(false).describe('Take it although it matches next to nothing'),
  dryRun: truth.default(false),
});

export type ReconciliationRequest = z.output<typeof reconciliationRequest>;

export const statementQuery = z.strictObject({
  supplier: identifier.optional(),
  platform: identifier.optional(),
  since: calendarDay.optional(),
  until: calendarDay.optional(),
  all: truth.default(false).describe('Withdrawn ones too'),
});
