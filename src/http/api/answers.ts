// The shapes of the admin API's answers. The compiler holds each handler to its own.
import { z } from 'zod';
import { FINISHED_STATES, UNFINISHED_STATES } from '../../messages/filter.js';
import { OrderStatus } from '../../orders/status.js';
import { TROUBLE_KINDS } from '../../store/guard/database-trouble.js';

const [text, count, flag] = [z.string(), z.int(), z.boolean()];
const time = z.int().describe('Epoch milliseconds');
const fen = z.int().describe('Fen');
export const texts = z.array(text);
export const anyObject = z.custom<object>().meta({ type: 'object' });

export const history = z.array(
  z.object({ at: time, event: text }).catchall(z.union([text, z.number(), flag]).optional()),
);

export const order = z.strictObject({
  ...{ orderId: text, platform: text, outOrderId: text, product: text, account: text, quantity: count },
  ...{
    status: z.enum(OrderStatus),
    failure: text.nullable(),
    parked: flag,
    parkedReason: text.nullable(),
    retryCount: count,
  },
  ...{
    supplier: text.nullable(),
    requestId: text.nullable(),
    requestSentAt: time.nullable(),
    supplierOrderId: text.nullable(),
  },
  ...{ priceFen: fen.nullable(), costFen: fen.nullable(), traceId: text },
  ...{ receivedAt: time, updatedAt: time, inFlight: flag, nextAttemptAt: time.nullable(), version: count },
});

export const orderRulings = z.strictObject({
  ...{ dryRun: flag, done: count, refused: count },
  orders: z.array(z.strictObject({ platform: text, outOrderId: text, refusal: text.optional() })),
});

export const message = z.strictObject({
  ...{ deliveryId: text, id: text, from: text, to: text, topic: text, instance: text.nullable() },
  ...{ state: z.enum([...UNFINISHED_STATES, ...FINISHED_STATES]), parkedReason: text.nullable() },
  ...{ attempts: count, lastError: text.nullable(), maxRetries: count.nullable() },
  call: z
    .strictObject({
      provider: text,
      direction: z.enum(['in', 'out']),
      operation: text,
      description: text.optional(),
      durationMs: count,
      automatic: flag,
    })
    .nullable(),
  ...{ traceId: text, sentAt: time, updatedAt: time, nextAttemptAt: time.nullable(), version: count },
});

export const messageRulings = z.strictObject({
  ...{ dryRun: flag, done: count, refused: count, leftOutCalls: flag },
  refusals: z.array(z.strictObject({ id: text, to: text.nullable(), refusal: text })),
});

export const selection = z.strictObject({ versions: z.record(text, count).describe('By id'), more: flag });

const parkedGroup = z.strictObject({ reason: text, count });
const pause = z.strictObject({ actor: text, note: text.nullable(), at: time }).nullable();

export const overview = z.strictObject({
  now: time,
  databaseTrouble: z
    .strictObject({ kind: z.enum(TROUBLE_KINDS), message: text, cause: text.nullable() })
    .nullable(),
  pauseOfAll: pause,
  destinations: z.array(
    z.strictObject({
      ...{ destination: text, configured: flag, pause, backlog: count },
      ...{
        breaker: z.enum(['open', 'closed']),
        breakerOpenOn: texts,
        lastTrip: z.strictObject({ cause: text, at: time }).nullable(),
      },
      oldest: z
        .union([
          z.strictObject({ platform: text, outOrderId: text, receivedAt: time }),
          z.strictObject({ from: text, id: text, receivedAt: time }),
        ])
        .nullable(),
      balance: z.strictObject({ balanceFen: fen, checkedAt: time, low: flag }).nullable(),
    }),
  ),
  ...{
    parked: z.array(parkedGroup),
    parkedMessages: z.array(parkedGroup.extend({ areCalls: flag })),
    openDiscrepancies: count,
    alertFailure: z.strictObject({ message: text, since: time }).nullable(),
  },
});

export const recovery = z.strictObject({
  dryRun: flag,
  wasStopped: flag,
  missingSince: time,
  inDoubt: count,
});

const point = z.strictObject({
  at: time,
  received: count,
  succeeded: count,
  failed: count,
  ackP50Ms: z.number().nullable(),
  ackP99Ms: z.number().nullable(),
});
export const activity = z.strictObject({ stepMs: count, points: z.array(point), total: point });

const difference = z.strictObject({
  ...{
    id: text,
    kind: text,
    message: text,
    orderId: text.optional(),
    platform: text.optional(),
    outOrderId: text.optional(),
  },
  ...{
    supplier: text.optional(),
    requestId: text.optional(),
    listedFen: fen.optional(),
    reportedFen: fen.optional(),
  },
});

export const discrepancy = difference.extend({
  foundAt: time,
  closed: z.strictObject({ actor: text, note: text.optional(), at: time }).nullable(),
});

export const reconciliation = z.strictObject({
  matched: count,
  held: count,
  applied: count,
  settlements: z.array(
    z.strictObject({
      orderId: text,
      outOrderId: text,
      requestId: text,
      wasCharged: z.boolean(),
      amountFen: fen.nullable(),
    }),
  ),
  differenceCount: count,
  differences: z.array(difference),
});

export const summaryRow = z.strictObject({
  ...{ period: text, platform: text, supplier: text.nullable(), product: text },
  ...{ orders: count, succeeded: count, failed: count, unfinished: count },
  ...{ revenueFen: fen, costFen: fen, marginFen: fen, withoutMargin: count },
});

export const jobRun = z.strictObject({
  ...{
    id: text,
    job: text,
    actor: text,
    parametersJson: text,
    startedAt: time,
    updatedAt: time,
    done: count,
    total: count,
  },
  state: z.enum(['running', 'finished', 'failed', 'interrupted', 'abandoned']),
  ...{ report: anyObject.optional(), error: text.optional() },
});

export const session = z.strictObject({
  ...{ name: text, access: z.enum(['read-only', 'full']), timezone: text },
  ...{ platforms: texts, suppliers: texts, apps: texts },
  jobs: z.array(z.strictObject({ name: text, parameters: texts })),
});
export type Session = z.output<typeof session>;
