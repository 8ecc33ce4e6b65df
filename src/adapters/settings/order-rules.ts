import { resolve } from 'node:path';
import { OrderRules, type SupplierAbilities, type SupplierTraits } from '../../domain/orders/rules.js';
import { md5 } from '../../lib/digest.js';
import { supplierTypeOf, supplyLimitsOf } from '../suppliers/supplier-types.js';
import { readPhoneData } from './phone-data.js';
import type { Config } from './schema.js';

export function orderRulesOf(
  config: Config,
  abilitiesOf: (supplier: string) => SupplierAbilities | undefined,
): OrderRules {
  const suppliers = new Map<string, SupplierTraits>();
  for (const [name, settings] of config.suppliers) {
    const type = supplierTypeOf(settings);
    const { canQuery = false, canTellBalance = false, canList = false } = abilitiesOf(name) ?? {};
    const identity = md5(`${settings.type} ${type.identity(settings)}`).slice(0, 12);
    const [limitsOn, deduplicates] = [supplyLimitsOf(settings), type.deduplicates(settings)];
    const quietPeriodMs = settings.quietPeriod ?? Math.max(config.quietPeriodMs, type.quietPeriodMs ?? 0);
    suppliers.set(name, {
      identity,
      deduplicates,
      limitsOn,
      quietPeriodMs,
      isStock: type.isStock === true,
      canQuery,
      canTellBalance,
      canList,
    });
  }
  const { directory, phoneData } = config;
  return new OrderRules(
    config,
    suppliers,
    phoneData === undefined ? undefined : readPhoneData(resolve(directory, phoneData)),
  );
}
