import { z } from 'zod';
import { UNFINISHED_STATUSES } from '../../domain/orders/status.js';
import { DAY_MS } from '../../lib/duration.js';
import { ageMs, durationMs, timerMs } from '../../lib/input/durations.js';
import { identifier, wholeNumber } from '../../lib/input/fields.js';
import {
  address,
  baseUrl,
  bearerToken,
  keyword,
  namedSection,
  proxyUrl,
  secretList,
  section,
  settingName as name,
  text,
} from '../../lib/input/setting-fields.js';
import { LOG_LEVELS } from '../../lib/logging/levels.js';
import { LANGUAGES } from '../../lib/reasons/terms.js';
import { isTimeZone } from '../../lib/time/zoned-time.js';
import { alertSettings } from '../alerts/alert-settings.js';
import { cardKeySetting } from '../cards/card-keys.js';
import { proxyFor } from '../http-client/proxy.js';
import { platformSettings } from '../platforms/platform-types.js';
import { DATABASE_URL_FORM, problemInMysqlUrl } from '../store/mysql/url.js';
import { supplierSettings } from '../suppliers/supplier-types.js';
import { appSettings } from './app-settings.js';
import { cronPattern } from './cron.js';
import { productSettings, toProduct, whenExhausted } from './product-settings.js';
import { retryPolicy } from './retry-policy.js';
import { xxlJobSettings } from './xxl-job-settings.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

export const databaseAddress = text.superRefine((value, context) => {
  if (/^sqlite:(?!:memory:$|\/\/(?!\/))./.test(value)) return;
  const message = value.startsWith('mysql://') ? problemInMysqlUrl(value) : DATABASE_URL_FORM;
  if (message !== undefined) context.addIssue({ code: 'custom', message });
});

const schedule = z.preprocess(
  (value) => (value === 'off' ? undefined : value),
  z
    .strictObject(
      { every: timerMs.optional(), cron: cronPattern.optional() },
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

const age = ageMs.refine((ms) => ms >= DAY_MS, 'must be at least 1d; "m" is minutes');

const admin = z.strictObject({
  listen: address.prefault('127.0.0.1:8081'),
  publicUrl: baseUrl.optional(),
  token: secretList(bearerToken),
  operators: namedSection(
    name.refine(
      (operator) => operator !== 'admin',
      'must have another name, since admin.token acts as admin',
    ),
    z.strictObject({
      token: secretList(bearerToken),
      access: keyword('read-only', 'full').default('read-only'),
    }),
  ),
});

const written = z.strictObject({
  database: databaseAddress.prefault('sqlite:data/budan.db'),
  listen: address.prefault('127.0.0.1:8080'),
  proxy: proxyUrl.optional(),
  cardKey: cardKeySetting.optional(),
  admin: admin.optional(),
  alerts: alertSettings.optional(),
  xxlJob: xxlJobSettings.optional(),
  retention: section(
    z.strictObject({ history: age.optional(), messages: age.optional(), statements: age.prefault('400d') }),
  ),
  timezone: text.refine(isTimeZone, 'must be a time zone such as Asia/Shanghai').default('Asia/Shanghai'),
  language: keyword(...LANGUAGES).default('en'),
  logLevel: keyword(...LOG_LEVELS).default('info'),
  stateFolder: text.optional(),
  phoneData: text.optional(),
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
  products: namedSection(identifier, productSettings),
  apps: namedSection(name, appSettings),
});

export const configSchema = written.transform(
  ({ lease, quietPeriod, orderDeadline, circuitBreaker: { failures, pause }, ...rest }) => ({
    ...rest,
    alerts: rest.alerts && { ...rest.alerts, proxy: proxyFor(rest.alerts, rest) },
    xxlJob: rest.xxlJob && { ...rest.xxlJob, proxy: proxyFor(rest.xxlJob, rest) },
    products: new Map(
      [...rest.products].map(([name, product]) => [name, toProduct(name, product, rest.retry)]),
    ),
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
