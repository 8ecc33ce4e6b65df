import { limitsOf } from '#src/adapters/settings/limits.js';
import { orderRulesOf } from '#src/adapters/settings/order-rules.js';
import { parseConfig } from '#src/app/config/load.js';
import { ROUTINGS } from '#src/domain/routing/routing.js';
import type { Setup } from '#src/services/operations/context.js';
import { CARD_PRODUCT, STOCK } from './card-rules.js';
import { PRICE_FEN } from './sales.js';
import type { Timeline } from './timeline.js';

export const TIMEOUT_MS = 1000;
export const LEASE_MS = 2000;
export const QUIET_PERIOD_MS = 10_000;
/** In place of a day, which would take too long to simulate. */
export const LONGEST_LOCKOUT_MS = 8000;

export interface SupplierHabits {
  deduplicates: boolean;
  canQuery: boolean;
  rerunsFailed?: boolean;
}

export type SimulatedSetup = Pick<Setup, 'config' | 'rules' | 'limits'>;

/** What the merchant has agreed with its suppliers and its platform. No reload changes it. */
export interface Trade {
  offers: Record<string, { carriers?: string[]; provinces?: string[]; costYuan?: number }>;
  limits: { yuanPerDay?: number; ordersPerAccountPerDay?: number };
  /** Where its own stock stands among the suppliers, if it sells cards. */
  stock?: 'alone' | 'first' | 'last';
}

type Choices = ReturnType<typeof someChoices>;

/** Every combination of de-duplicating and having a query call, and one that runs a failed id again. */
export const SUPPLIER_HABITS: Record<string, SupplierHabits> = {
  careful: { deduplicates: true, canQuery: true },
  forgetful: { deduplicates: true, canQuery: true, rerunsFailed: true },
  plain: { deduplicates: false, canQuery: true },
  mute: { deduplicates: true, canQuery: false },
  blind: { deduplicates: false, canQuery: false },
};

const LISTS = [
  ['careful'],
  ['plain'],
  ['careful', 'plain'],
  ['plain', 'careful'],
  ['forgetful', 'plain'],
  ['mute', 'plain'],
  ['blind', 'careful'],
];
const OFFERS: Trade['offers'][] = [
  {},
  { careful: { costYuan: 9.5 }, plain: { costYuan: 9 }, mute: { costYuan: 11 }, forgetful: { costYuan: 8 } },
  {
    careful: { carriers: ['mobile', 'telecom'], costYuan: 8 },
    plain: { provinces: ['广东'], costYuan: 9.5 },
    forgetful: { carriers: ['unicom'], provinces: ['广东', '四川'] },
  },
];
const LIMITS: Trade['limits'][] = [{}, {}, { yuanPerDay: 30 }, { yuanPerDay: 40, ordersPerAccountPerDay: 2 }];
const setups = new Map<string, SimulatedSetup>();

export function someTrade(timeline: Timeline): Trade {
  return {
    offers: timeline.pick(OFFERS),
    limits: timeline.pick(LIMITS),
    stock: timeline.chance(0.35) ? timeline.pick(['alone', 'first', 'last']) : undefined,
  };
}

/** A configuration by chance, with the real parser. Unless it is `whole`, a supplier or an app may be dropped or changed. */
export function someSetup(timeline: Timeline, trade: Trade, { whole }: { whole: boolean }) {
  const choices = someChoices(timeline, whole);
  const key = JSON.stringify([choices, trade]);
  const setup = setups.get(key) ?? setupOf(choices, trade);
  setups.set(key, setup);
  return setup;
}

function someChoices(timeline: Timeline, whole: boolean) {
  return {
    suppliers: timeline.pick(LISTS),
    routing: timeline.pick(ROUTINGS),
    isRoomy: timeline.chance(0.6),
    isPatient: timeline.chance(0.6),
    whenExhausted: timeline.pick(['fail', 'fail', 'park']),
    damage: whole ? 'none' : timeline.pick(['none', 'none', 'dropped', 'repointed']),
  };
}

function setupOf(
  { suppliers, routing, isRoomy, isPatient, whenExhausted, damage }: Choices,
  { offers, stock, limits: { yuanPerDay, ordersPerAccountPerDay } }: Trade,
): SimulatedSetup {
  const limits = {
    timeout: `${TIMEOUT_MS}ms`,
    concurrency: isRoomy ? (isPatient ? undefined : 8) : 1,
    ratePerSecond: isRoomy ? undefined : 5,
  };
  const policy = { delay: '300ms', multiplier: 2, maxDelay: '2s', maxRetries: isPatient ? 8 : 1 };
  const names = damage === 'dropped' ? suppliers : Object.keys(SUPPLIER_HABITS);
  const supplierSettings = (name: string) => ({
    type: 'http',
    baseUrl: `http://127.0.0.1/${name}${damage === 'repointed' ? '-elsewhere' : ''}`,
    token: 'token',
    deduplicates: SUPPLIER_HABITS[name]?.deduplicates,
    ...limits,
  });
  const webhook = { webhookUrl: 'http://127.0.0.1/', signingSecret: 'c2VjcmV0', ...limits };
  const listed = suppliers.map((name) => ({ name, ...offers[name] }));
  const product = {
    suppliers: listed,
    routing,
    priceYuan: PRICE_FEN / 100,
    limits: { ordersPerAccountPerDay },
  };
  const withStock = { alone: [STOCK], first: [STOCK, ...listed], last: [...listed, STOCK] };
  const settings = {
    cardKey: Buffer.alloc(32, 'simulated').toString('base64'),
    lease: `${LEASE_MS}ms`,
    quietPeriod: `${QUIET_PERIOD_MS}ms`,
    orderDeadline: isPatient ? '12s' : '3s',
    whenExhausted,
    circuitBreaker: { failures: 3, pause: '2s' },
    retry: { recharge: policy, check: policy, callback: policy, message: policy },
    platforms: {
      shop: {
        type: 'http',
        token: 'token',
        callbackUrl: 'http://127.0.0.1/',
        signingSecret: 'c2VjcmV0',
        reversals: true,
        limits: { yuanPerDay },
        ...limits,
      },
    },
    suppliers: {
      ...Object.fromEntries(names.map((name) => [name, supplierSettings(name)])),
      [STOCK]: { type: 'stock', ...limits },
    },
    apps: {
      crm: { token: 'crm', topics: ['news'] },
      erp:
        damage === 'dropped'
          ? undefined
          : { token: 'erp', topics: ['news'], ...(damage !== 'repointed' && webhook) },
    },
    products: {
      vip: product,
      [CARD_PRODUCT]: stock && { ...product, delivers: 'cards', suppliers: withStock[stock] },
    },
  };
  const config = parseConfig(JSON.stringify(settings), '/', {});
  return {
    config,
    rules: Object.assign(
      orderRulesOf(config, (name) => ({
        canQuery: SUPPLIER_HABITS[name]?.canQuery ?? name === STOCK,
        canTellBalance: false,
        canList: false,
      })),
      { longestLockoutMs: LONGEST_LOCKOUT_MS },
    ),
    limits: limitsOf(config),
  };
}
