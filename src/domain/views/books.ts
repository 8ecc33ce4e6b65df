import { z } from 'zod';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import { fen, reason, string, time } from './fields.js';

const parties = z.object({
  orderId: string,
  platform: string,
  outOrderId: string,
  supplier: string,
  requestId: string,
});
export const differenceView = z.strictObject({
  ...{ id: string, kind: string, message: string, messageCode: reason, ...parties.partial().shape },
  ...{ listedFen: fen.optional(), reportedFen: fen.optional() },
  amountFen: fen
    .nullable()
    .describe('What is at stake: negative if the merchant has less than the books say'),
  occurredAt: time,
});

export function differenceViewOf<Found extends Discrepancy>({
  cause,
  ...rest
}: Found): Omit<Found, 'cause'> & { message: string; messageCode: Reason } {
  return { ...rest, ...worded('message', cause) };
}

export const discrepancyView = differenceView.extend({
  foundAt: time,
  closed: z
    .strictObject({
      actor: string,
      note: string.optional(),
      at: time,
      lapsedAt: time.optional().describe('Since when the statements no longer show it. Its amount is then 0'),
    })
    .nullable(),
});
export type DiscrepancyView = z.output<typeof discrepancyView>;
