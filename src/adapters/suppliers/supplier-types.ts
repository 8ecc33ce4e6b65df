import type { z } from 'zod';
import type { Product } from '../../domain/orders/rules.js';
import type { SupplyLimits } from '../../domain/orders/supplier.js';
import { byType } from '../../lib/input/setting-fields.js';
import { customSupplier } from './custom.js';
import { fulu } from './fulu.js';
import { httpSupplier } from './http.js';
import { jisuapi } from './jisuapi.js';
import { juhe } from './juhe.js';
import { kasushou } from './kasushou.js';
import { moduleSupplier } from './module.js';
import { stock } from './stock.js';
import type { SupplierType } from './supplier-type.js';

const SUPPLIER_TYPES = {
  http: httpSupplier,
  juhe,
  jisuapi,
  fulu,
  kasushou,
  custom: customSupplier,
  stock,
  module: moduleSupplier,
};

const NO_LIMITS: SupplyLimits = { needsFaceValue: false, isSingleUnit: false };

type Schema = (typeof SUPPLIER_TYPES)[keyof typeof SUPPLIER_TYPES]['settings'];
export type SupplierSettings = z.output<Schema>;
export const supplierSettings = byType<Schema>(SUPPLIER_TYPES);

export function supplierTypeOf({ type }: SupplierSettings): SupplierType<SupplierSettings> {
  return SUPPLIER_TYPES[type] as SupplierType<SupplierSettings>;
}

export function supplyLimitsOf(settings: SupplierSettings): (code: string) => SupplyLimits {
  return supplierTypeOf(settings).limits?.(settings) ?? (() => NO_LIMITS);
}

/** Why this supplier could fill no order of the product. It begins with the name of the product's setting. */
export function problemWithRoute(
  name: string,
  product: Product,
  offer: Product['offers'][number],
  settings: SupplierSettings,
): string | undefined {
  const { supplier, code, isCodeGiven } = offer;
  const hasFaceValue = product.faceValueFen !== undefined;
  const { deliversCards } = product;
  const type = supplierTypeOf(settings);
  const withCards = deliversCards ? type.problemWithCards?.(settings) : undefined;
  if (withCards !== undefined) return `delivers is cards, but ${supplier} ${withCards}`;
  const problem = type.problemWithCode?.(isCodeGiven ? code : undefined, {
    name,
    hasFaceValue,
    deliversCards,
  });
  if (problem !== undefined) return `supplierCodes.${supplier} ${problem}`;
  const lacksFaceValue = supplyLimitsOf(settings)(code).needsFaceValue && !hasFaceValue;
  return lacksFaceValue ? `faceValueYuan is required, since ${supplier} charges by face value` : undefined;
}
