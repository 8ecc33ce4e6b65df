// A view is what budan reports: one shape for `--json`, the admin API, its OpenAPI document and the console.
import { z } from 'zod';
import type { HistoryEvent } from '../../engine/records/record.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';

export const [string, count, boolean] = [z.string(), z.int(), z.boolean()];
export const time = z.int().describe('Epoch milliseconds');
export const fen = z.int().describe('Fen');
export const anyObject = z.custom<object>().meta({ type: 'object' });

export const reason = z.custom<Reason>().meta({
  description: 'What the text beside it says, as a code with parameters',
  type: 'object',
  properties: { code: { type: 'string' } },
  required: ['code'],
});

export const transcript = z
  .array(
    z.strictObject({
      request: string,
      signedText: string.optional(),
      signature: string.optional(),
      answer: string,
    }),
  )
  .describe('Each request and its answer in full, without secrets');

export const historyView = z
  .object({ at: time, event: string, answer: string.optional(), actor: string.optional() })
  .extend(
    z
      .object({
        message: string,
        messageCode: reason,
        action: string,
        actionCode: reason,
        routing: string,
        routingCode: reason,
        transcript,
      })
      .partial().shape,
  )
  .catchall(z.union([string, z.number(), boolean, reason, transcript]).optional());
export type HistoryView = z.output<typeof historyView>;

export function historyViewOf({
  cause,
  action,
  routing,
  ...entry
}: HistoryEvent & { at: number }): HistoryView {
  return {
    ...entry,
    ...(cause && worded('message', cause)),
    ...(action && worded('action', action)),
    ...(routing && worded('routing', routing)),
  };
}

export const preview = z.strictObject({
  versions: z.record(string, count).describe('Of what the action would be tried on, by id'),
  names: z.record(string, string).describe('What a list shows each as, by id'),
  more: boolean.describe('More match than one action takes'),
  held: z.array(string).optional().describe('The numbers of orders left out because an operator parked them'),
});
export type Preview = z.output<typeof preview>;
