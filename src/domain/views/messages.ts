import { z } from 'zod';
import { FINISHED_STATES, UNFINISHED_STATES } from '../messages/filter.js';
import { boolean, count, historyView, reason, string, time } from './fields.js';

const call = z.strictObject({
  ...{
    provider: string,
    direction: z.enum(['in', 'out']),
    operation: string,
    description: string.optional(),
  },
  ...{ durationMs: count, automatic: boolean },
});

export const messageView = z.strictObject({
  ...{ deliveryId: string, id: string, from: string, to: string, topic: string, instance: string.nullable() },
  state: z.enum([...UNFINISHED_STATES, ...FINISHED_STATES]),
  ...{ parkedReason: string.nullable(), parkedReasonCode: reason.nullable() },
  resendRefusal: string.nullable().describe('Why this recorded call may never be made again'),
  resendRefusalCode: reason.nullable(),
  ...{ attempts: count, lastError: string.nullable(), call: call.nullable() },
  maxRetries: count.nullable().describe('Null for no limit'),
  ...{ traceId: string, sentAt: time, updatedAt: time, nextAttemptAt: time.nullable() },
  version: count.describe('Of its retry record, or of the last that it had'),
});
export type MessageView = z.output<typeof messageView>;

/** The content is JSON text, so that no reader's parser can round it. */
export const messageDetails = messageView.extend({
  history: z.array(historyView),
  payloadJson: string,
  resultJson: string.nullable(),
});
export type MessageDetails = z.output<typeof messageDetails>;

export const messageActionReport = z.strictObject({
  ...{ dryRun: boolean, done: count, refused: count },
  leftOutCalls: boolean.describe('Recorded calls matched too, and were not asked for'),
  refusals: z
    .array(
      z.strictObject({
        ...{ id: string, to: string.nullable(), deliveryId: string.optional() },
        ...{ refusal: string, refusalCode: reason },
      }),
    )
    .describe('The first 1,000'),
});
export type MessageActionReport = z.output<typeof messageActionReport>;
