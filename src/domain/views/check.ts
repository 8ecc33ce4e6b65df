import { z } from 'zod';
import { boolean, reason, string, transcript } from './fields.js';
import { orderDetails } from './orders.js';

const finding = z.strictObject({
  subject: z.enum(['configuration', 'database', 'supplier', 'platform', 'alerts', 'order']),
  name: string.optional(),
  status: z.enum(['ok', 'failed', 'unchecked']),
  ...{ message: string, messageCode: reason, transcript: transcript.optional() },
});
export type Finding = z.output<typeof finding>;

export const checkReport = z.strictObject({
  ok: boolean.describe('Nothing failed'),
  findings: z.array(finding),
  order: orderDetails.optional().describe('The test order'),
});
export type CheckReport = z.output<typeof checkReport>;
