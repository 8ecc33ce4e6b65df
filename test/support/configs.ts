import { stringify } from 'yaml';
import { orderRulesOf } from '#src/adapters/settings/order-rules.js';
import { parseConfig } from '#src/app/config/load.js';
import { merged } from './world.ts';

const URL = 'http://127.0.0.1:1';

/** For tests that make no call. */
export const OFFLINE_SETTINGS = {
  platforms: {
    shop: { type: 'http', token: 'shop-token', callbackUrl: URL, signingSecret: 'whsec_c2VjcmV0' },
  },
  suppliers: {
    a: { type: 'http', baseUrl: `${URL}/a`, token: 'token-a' },
    b: { type: 'http', baseUrl: `${URL}/b`, token: 'token-b' },
  },
  products: { vip: { suppliers: ['a', 'b'] } },
};

export function offlineConfig(settings = {}) {
  return parseConfig(stringify(merged(OFFLINE_SETTINGS, settings)), '/', {});
}

export function offlineRules(settings = {}, suppliersWithoutQuery: string[] = []) {
  return orderRulesOf(offlineConfig(settings), (name) => ({
    canQuery: !suppliersWithoutQuery.includes(name),
  }));
}
