import { z } from 'zod';
import { boolean, count, fen, reason, string } from './fields.js';

export const routeFigures = z.strictObject({
  ...{ product: string, carrier: string.nullable(), supplier: string },
  ...{ requests: count.describe('Charged or declined'), charged: count },
  meanDurationMs: count.nullable().describe('From the send to "charged"'),
  meanMarginFen: fen.nullable().describe('Of the charged whose price and cost are known'),
  marginFen: fen,
  isResting: boolean,
});
export type RouteFigures = z.output<typeof routeFigures>;

const explained = { supplier: string, reason: string, reasonCode: reason };

export const routeReport = z.strictObject({
  ...{ product: string, account: string, routing: string },
  ...{ carrier: string.nullable(), province: string.nullable(), isVirtual: boolean },
  suppliers: z.array(string).describe('In the order in which they would be tried'),
  routes: z
    .array(z.strictObject({ ...explained, code: string, costFen: fen.nullable() }))
    .describe('The same, with why'),
  skipped: z.array(z.strictObject(explained)),
});
export type RouteReport = z.output<typeof routeReport>;
