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
    traceId: string,
  },
  ...{ receivedAt: time, updatedAt: time, inFlight: boolean, nextAttemptAt: time.nullable() },
  version: count.describe('Of its retry record; 0 once it is finished'),
});
export type OrderView = z.output<typeof orderView>;

export const orderDetails = orderView.extend({ history: z.array(historyView) });
export type OrderDetails = z.output<typeof orderDetails>;

export const orderActionReport = z.strictObject({
  ...{ dryRun: boolean, done: count, refused: count },
  orders: z.array(
    z.strictObject({
      platform: string,
      outOrderId: string,
      refusal: string.optional(),
      refusalCode: reason.optional(),
    }),
  ),
});
export type OrderActionReport = z.output<typeof orderActionReport>;

export const recoveryReport = z.strictObject({
  ...{ dryRun: boolean, wasStopped: boolean, inDoubt: count },
  missingSince: time.describe('Orders that arrived from then on may be missing'),
});
export type RecoveryReport = z.output<typeof recoveryReport>;
