import { z } from 'zod';
import { productStock } from './cards.js';
import { anyObject, boolean, count, fen, reason, string, time } from './fields.js';
import { routeFigures } from './routes.js';

export const databaseTrouble = z.strictObject({
  kind: z.enum(['behind', 'backup', 'copied', 'unfit', 'unwritable', 'unvouched']),
  message: string.describe('What is wrong, and what to do about it'),
  messageCode: reason,
});
export type DatabaseTrouble = z.output<typeof databaseTrouble>;

const pause = z.strictObject({ actor: string, note: string.nullable(), at: time, until: time.optional() });
export type Pause = z.output<typeof pause>;

const tokenStatus = z.strictObject({
  ...{ expiresAt: time.nullable(), renewedAt: time.nullable() },
  authorizationEndsAt: time.nullable().describe('When a person must authorize again, if that is known'),
  failure: z.strictObject({ message: string, since: time }).nullable().describe('Of the latest renewal'),
  warnings: z.array(z.strictObject({ message: string, messageCode: reason })),
});
export type TokenStatus = z.output<typeof tokenStatus>;

const destinationStatus = z.strictObject({
  ...{
    destination: string,
    configured: boolean,
    pause: pause.nullable(),
    breaker: z.enum(['open', 'closed']),
  },
  partialPauses: z
    .array(
      pause.extend({ carrier: string.optional(), province: string.optional(), product: string.optional() }),
    )
    .optional(),
  breakerOpenOn: z.array(string).describe('Each process has a breaker of its own'),
  lastTrip: z
    .strictObject({ cause: string, at: time })
    .nullable()
    .describe('Kept for ten minutes after it closes'),
  backlog: count.describe('Unfinished orders or messages that are not parked'),
  oldest: z
    .strictObject({ platform: string, outOrderId: string, receivedAt: time })
    .or(z.strictObject({ from: string, id: string, receivedAt: time }))
    .nullable(),
  balance: z.strictObject({ balanceFen: fen, checkedAt: time, low: boolean }).nullable(),
  token: tokenStatus.optional().describe('For a platform whose calls need an access token'),
});
export type DestinationStatus = z.output<typeof destinationStatus>;

const parkedGroup = z.strictObject({ reason: string, reasonCode: reason, count });
export type ParkedGroup = z.output<typeof parkedGroup>;

export function totalOf(groups: ParkedGroup[]): number {
  return groups.reduce((sum, group) => sum + group.count, 0);
}

const trouble = z.strictObject({
  ...{ key: string, kind: string, count, text: string, textCode: reason },
  page: string.describe("The console's page that deals with it: the part of its address after `#/`"),
});
export type Trouble = z.output<typeof trouble>;

export const overview = z.strictObject({
  ...{ now: time, databaseTrouble: databaseTrouble.nullable(), pauseOfAll: pause.nullable() },
  ...{ destinations: z.array(destinationStatus), parked: z.array(parkedGroup).describe('Orders') },
  ...{ parkedMessages: z.array(parkedGroup.extend({ areCalls: boolean })), openDiscrepancies: count },
  routes: z.array(routeFigures).describe('Of the requests that ended in the last 24 hours'),
  cardStock: z.array(productStock),
  troubles: z.array(trouble).describe('What is worth an alert now, whether or not a webhook is set'),
  alertFailure: z
    .strictObject({ message: string, since: time })
    .nullable()
    .describe('Why the webhook takes no alert'),
});
export type Overview = z.output<typeof overview>;

const ackMs = z.number().nullable().describe('Estimated from buckets. Null if nothing was answered');
const point = z.strictObject({
  at: time,
  received: count,
  succeeded: count,
  failed: count,
  ackP50Ms: ackMs,
  ackP99Ms: ackMs,
});
export type ActivityPoint = z.output<typeof point>;

export const activityReport = z.strictObject({ stepMs: count, points: z.array(point), total: point });
export type ActivityReport = z.output<typeof activityReport>;

export const jobRun = z.strictObject({
  ...{ id: string, job: string, actor: string, parametersJson: string, startedAt: time, updatedAt: time },
  state: z.enum(['running', 'finished', 'failed', 'interrupted', 'abandoned']),
  ...{ done: count, total: count, report: anyObject.optional(), error: string.optional() },
  errorCode: reason.optional(),
});
export type JobRun = z.output<typeof jobRun>;

export const adminSession = z.strictObject({
  ...{ name: string, access: z.enum(['read-only', 'full']), timezone: string },
  ...{
    platforms: z.array(string),
    suppliers: z.array(string),
    products: z.array(string),
    apps: z.array(string),
  },
  jobs: z.array(z.strictObject({ name: string, parameters: z.array(string) })),
});
export type AdminSession = z.output<typeof adminSession>;
