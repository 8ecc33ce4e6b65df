import { resolve } from 'node:path';
import { Cron } from 'croner';
import { z } from 'zod';
import { identifier, oneOf, oneOrMany, wholeNumber } from '../input/fields.js';
import { yuanAsFen } from '../input/money.js';
import { LOG_LEVELS } from '../logging/logger.js';
import { appSettings } from '../messages/app-settings.js';
import { alertSettings } from '../monitoring/alert-settings.js';
import { UNFINISHED_STATUSES } from '../orders/status.js';
import { platformSettings } from '../platforms/platform-types.js';
import { DATABASE_URL_FORM, problemInMysqlUrl, withFilesIn } from '../store/mysql-url.js';
import { supplierSettings } from '../suppliers/supplier-types.js';
import { ageMs, DAY_MS, durationMs, timerMs } from '../time/duration.js';
import { isTimeZone } from '../time/zoned-time.js';
import { xxlJobSettings } from '../xxl-job/settings.js';
import { retryPolicy } from './retry-policy.js';
import { address, bearerToken, namedSection, section, text } from './settings.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

const name = z
  .string()
  .regex(/^[\p{L}\d][\p{L}\d_.-]{0,63}$/u, 'must be named with up to 64 letters, digits, "-", "_" and "."');

export const databaseAddress = text.superRefine((value, context) => {
  if (/^sqlite:(?!:memory:$|\/\/(?!\/))./.test(value)) return;
  const message = value.startsWith('mysql://') ? problemInMysqlUrl(value) : DATABASE_URL_FORM;
  if (message !== undefined) context.addIssue({ code: 'custom', message });
});

const cron = text.refine((pattern) => {
  try {
    return new Cron(pattern).nextRun() !== null;
  } catch {
    return false;
  }
}, 'must be a cron pattern that can come true, such as "*/5 * * * *"');

const schedule = z.preprocess(
  (value) => (value === 'off' ? undefined : value),
  z
    .strictObject(
      { every: timerMs.optional(), cron: cron.optional() },
      {
        error: ({ code }) =>
          code === 'invalid_type' ? 'must be { every: DURATION }, { cron: PATTERN } or off' : undefined,
      },
    )
    .refine(
      ({ every, cron }) => (every === undefined) !== (cron === undefined),
      'must have either every or cron',
    )
    .optional()
    .transform((written): Schedule => written ?? {}),
);

const unfinishedStatus = z
  .string()
  .refine(
    (status) => (UNFINISHED_STATUSES as readonly string[]).includes(status),
    `must be named by one of ${UNFINISHED_STATUSES.join(', ')}`,
  );

const whenExhausted = oneOf('fail', 'park');

const product = z.strictObject({
  faceValueYuan: yuanAsFen.refine((fen) => fen > 0, 'must be above 0').optional(),
  priceYuan: yuanAsFen.optional(),
  minPriceYuan: yuanAsFen.optional(),
  suppliers: oneOrMany(text),
  platformCodes: namedSection(name, oneOrMany(identifier)),
  supplierCodes: namedSection(name, identifier),
  orderDeadline: durationMs.refine((ms) => ms > 0, 'must be above 0').optional(),
  whenExhausted: whenExhausted.optional(),
});

const age = ageMs.refine((ms) => ms >= DAY_MS, 'must be at least 1d; "m" is minutes');

const admin = z.strictObject({
  listen: address.prefault('127.0.0.1:8081'),
  token: bearerToken,
  operators: namedSection(
    name.refine(
      (operator) => operator !== 'admin',
      'must have another name, since admin.token acts as admin',
    ),
    z.strictObject({ token: bearerToken, access: oneOf('read-only', 'full').default('read-only') }),
  ),
});

const written = z.strictObject({
  database: databaseAddress.prefault('sqlite:data/budan.db'),
  listen: address.prefault('127.0.0.1:8080'),
  admin: admin.optional(),
  alerts: alertSettings.optional(),
  xxlJob: xxlJobSettings.optional(),
  retention: section(z.strictObject({ history: age.optional(), messages: age.optional() })),
  timezone: text.refine(isTimeZone, 'must be a time zone such as Asia/Shanghai').default('Asia/Shanghai'),
  logLevel: oneOf(...LOG_LEVELS).default('info'),
  stateFolder: text.optional(),
  statementFolder: text.default('statements'),
  threads: wholeNumber(1, 256).default(1),
  maxBacklog: wholeNumber(1, 100_000_000).default(100_000),
  lease: timerMs.prefault('30s'),
  quietPeriod: durationMs.prefault('10m'),
  orderDeadline: durationMs.refine((ms) => ms > 0, 'must be above 0').prefault('2h'),
  whenExhausted: whenExhausted.default('fail'),
  circuitBreaker: section(
    z.strictObject({ failures: wholeNumber(1, 1_000_000_000).default(10), pause: timerMs.prefault('30s') }),
  ),
  jobs: namedSection(name, schedule),
  retry: section(
    z.strictObject({
      recharge: retryPolicy({ delayMs: MINUTE, multiplier: 1, maxRetries: 4 }),
      check: retryPolicy({ delayMs: 5 * SECOND, multiplier: 2, maxDelayMs: 5 * MINUTE, maxRetries: 300 }),
      callback: retryPolicy({ delayMs: 5 * SECOND, multiplier: 2, maxDelayMs: 60 * MINUTE, maxRetries: 80 }),
      message: retryPolicy({ delayMs: 2 * MINUTE, multiplier: 2, maxRetries: 3 }),
    }),
  ),
  strategies: namedSection(unfinishedStatus, text),
  platforms: namedSection(name, platformSettings),
  suppliers: namedSection(name, supplierSettings),
  products: namedSection(identifier, product.transform(toProduct)),
  apps: namedSection(name, appSettings),
});

export const configSchema = written.transform(
  ({ lease, quietPeriod, orderDeadline, circuitBreaker: { failures, pause }, ...rest }) => ({
    ...rest,
    leaseMs: lease,
    quietPeriodMs: quietPeriod,
    orderDeadlineMs: orderDeadline,
    breaker: { failures, pauseMs: pause },
  }),
);

/** Plain data, so that it can be handed to a worker thread. */
export type Config = z.output<typeof configSchema> & {
  /** Of the file. Paths in the settings are relative to it. */
  directory: string;
};

/** With neither, the job is off. */
export interface Schedule {
  every?: number;
  cron?: string;
}

export interface Product {
  faceValueFen?: number;
  priceFen?: number;
  minPriceFen?: number;
  suppliers: string[];
  platformCodes: Map<string, string[]>;
  supplierCodes: Map<string, string>;
  deadlineMs?: number;
  whenExhausted?: 'fail' | 'park';
}

/** The database's address, with a file's path made absolute. */
export function databaseUrl({ database, directory }: Pick<Config, 'database' | 'directory'>): string {
  return database.startsWith('sqlite:')
    ? `sqlite:${resolve(directory, database.slice('sqlite:'.length))}`
    : withFilesIn(directory, database);
}

export function sqlitePathOf(url: string): string | undefined {
  return /^sqlite:(.*)/s.exec(url)?.[1];
}

function toProduct({
  faceValueYuan,
  priceYuan,
  minPriceYuan,
  orderDeadline,
  ...rest
}: z.output<typeof product>): Product {
  return {
    ...rest,
    faceValueFen: faceValueYuan,
    priceFen: priceYuan,
    minPriceFen: minPriceYuan,
    deadlineMs: orderDeadline,
  };
}
