import { z } from 'zod';
import { MAX_CARDS } from '../../domain/orders/card.js';
import type { OrderPolicies, Product } from '../../domain/orders/rules.js';
import { carrierName, provinceName } from '../../domain/routing/placement.js';
import { ROUTINGS } from '../../domain/routing/routing.js';
import { yuanAsFen } from '../../lib/input/amounts.js';
import { durationMs } from '../../lib/input/durations.js';
import { identifier, oneOrMany, wholeNumber } from '../../lib/input/fields.js';
import { flag, keyword, namedSection, section, settingName, text } from '../../lib/input/setting-fields.js';
import { withDefaults, writtenPolicy } from './retry-policy.js';

export const whenExhausted = keyword('fail', 'park');

const offer = z.preprocess(
  (value) => (typeof value === 'string' ? { name: value } : value),
  z.strictObject({
    name: text,
    code: identifier.optional(),
    costYuan: yuanAsFen.optional(),
    carriers: oneOrMany(carrierName).optional(),
    provinces: oneOrMany(provinceName).optional(),
  }),
);

const policy = section(writtenPolicy);

export const productSettings = z
  .strictObject({
    faceValueYuan: yuanAsFen.refine((fen) => fen > 0, 'must be above 0').optional(),
    priceYuan: yuanAsFen.optional(),
    minPriceYuan: yuanAsFen.optional(),
    delivers: keyword('cards').optional(),
    suppliers: oneOrMany(offer),
    routing: keyword(...ROUTINGS).default('listed'),
    allowLoss: flag.default(false),
    limits: section(
      z.strictObject({
        quantity: wholeNumber(1, 10_000).optional(),
        ordersPerAccountPerDay: wholeNumber(1, 1_000_000).optional(),
      }),
    ),
    retry: section(z.strictObject({ recharge: policy, check: policy, callback: policy })),
    platformCodes: namedSection(settingName, oneOrMany(identifier)),
    supplierCodes: namedSection(settingName, identifier),
    orderDeadline: durationMs.refine((ms) => ms > 0, 'must be above 0').optional(),
    whenExhausted: whenExhausted.optional(),
  })
  .refine(({ delivers, limits }) => !delivers || (limits.quantity ?? 0) <= MAX_CARDS, {
    path: ['limits', 'quantity'],
    error: `must be at most ${MAX_CARDS} for cards`,
  });

/** `general` are the retry policies for all products. */
export function toProduct(
  name: string,
  given: z.output<typeof productSettings>,
  general: OrderPolicies,
): Product {
  const {
    faceValueYuan,
    priceYuan,
    minPriceYuan,
    orderDeadline,
    delivers,
    suppliers,
    limits,
    retry,
    ...rest
  } = given;
  return {
    ...rest,
    faceValueFen: faceValueYuan,
    priceFen: priceYuan,
    minPriceFen: minPriceYuan,
    deadlineMs: orderDeadline,
    deliversCards: delivers === 'cards',
    offers: suppliers.map(({ name: supplier, code, costYuan, ...restrictions }) => ({
      supplier,
      code: code ?? given.supplierCodes.get(supplier) ?? name,
      isCodeGiven: code !== undefined || given.supplierCodes.has(supplier),
      costFen: costYuan,
      ...restrictions,
    })),
    limits: delivers ? { quantity: MAX_CARDS, ...limits } : limits,
    retry: {
      recharge: withDefaults(retry.recharge, general.recharge),
      check: withDefaults(retry.check, general.check),
      callback: withDefaults(retry.callback, general.callback),
    },
  };
}
