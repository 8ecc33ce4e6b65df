import { z } from 'zod';
import { OrderStatus } from '../orders/status.js';
import { boolean, count, fen, historyView, reason, string, time } from './fields.js';

export const orderView = z.strictObject({
  ...{
    orderId: string,
    platform: string,
    outOrderId: string,
    product: string,
    account: string,
    quantity: count,
  },
  status: z.enum(OrderStatus),
  ...{ failure: string.nullable().describe('Why it failed or was refused'), failureCode: reason.nullable() },
  ...{
    parked: boolean,
    parkedReason: string.nullable(),
    parkedReasonCode: reason.nullable(),
    retryCount: count,
  },
  ...{ supplier: string.nullable(), requestId: string.nullable(), requestSentAt: time.nullable() },
  ...{
    supplierOrderId: string.nullable(),
    priceFen: fen.nullable(),
    costFen: fen.nullable(),
    isCostStated: boolean.describe('The supplier reported no cost, so this one is from its statement'),
    traceId: string,
  },
  ...{ receivedAt: time, updatedAt: time, inFlight: boolean, nextAttemptAt: time.nullable() },
  cancelRequested: boolean.describe('It fails in place of trying again, if its request fails'),
  reversal: z
    .strictObject({
      at: time,
      confirmed: boolean.describe("By the supplier's query"),
      remedy: z.enum(['charged-again', 'refunded']).nullable(),
    })
    .nullable()
    .describe('The supplier took the charge back'),
  makesGood: string.nullable().describe('The id of the reversed order that it was made for'),
  deliversCards: boolean,
  version: count.describe('Of its retry record; 0 once it is finished'),
});
export type OrderView = z.output<typeof orderView>;

export const orderDetails = orderView.extend({
  history: z.array(historyView),
  lacksCards: boolean.describe('It was imported as delivered, and has yet to be given its cards'),
  replacement: orderView.optional().describe('The order that was made to charge it again'),
});
export type OrderDetails = z.output<typeof orderDetails>;

export const orderActionReport = z.strictObject({
  ...{ dryRun: boolean, done: count, refused: count },
  orders: z.array(
    z.strictObject({
      platform: string,
      outOrderId: string,
      refusal: string.optional(),
      refusalCode: reason.optional(),
      isMarked: boolean.optional().describe('Of a cancel: a request is open, so it fails only if that does'),
    }),
  ),
});
export type OrderActionReport = z.output<typeof orderActionReport>;

export const missingOrders = z.strictObject({
  unknown: z.array(string).describe('No order has these numbers'),
  filteredOut: z.array(string).describe('Their orders do not match the rest of the filter'),
});
export type MissingOrders = z.output<typeof missingOrders>;

export const importReport = z.strictObject({
  ...{ dryRun: boolean, imported: count, parked: count.describe('Of those imported'), alreadyThere: count },
  conflictCount: count.describe("Of those already there, with another result than the file's"),
  conflicts: z
    .array(
      z.strictObject({
        platform: string,
        outOrderId: string,
        here: z.enum(OrderStatus),
        inFile: z.enum(OrderStatus),
      }),
    )
    .describe('The first 1,000'),
});
export type ImportReport = z.output<typeof importReport>;

export const recoveryReport = z.strictObject({
  ...{ dryRun: boolean, wasStopped: boolean, inDoubt: count },
  missingSince: time.describe('Orders that arrived from then on may be missing'),
});
export type RecoveryReport = z.output<typeof recoveryReport>;
