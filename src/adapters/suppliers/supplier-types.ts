import type { z } from 'zod';
import { byType } from '../../lib/input/setting-fields.js';
import { httpSupplier } from './http.js';
import { jisuapi } from './jisuapi.js';
import { juhe } from './juhe.js';
import { moduleSupplier } from './module.js';
import type { SupplierType } from './supplier-type.js';

const SUPPLIER_TYPES = {
  http: httpSupplier,
  juhe,
  jisuapi,
  module: moduleSupplier,
};

type Schema = (typeof SUPPLIER_TYPES)[keyof typeof SUPPLIER_TYPES]['settings'];
export type SupplierSettings = z.output<Schema>;
export const supplierSettings = byType<Schema>(SUPPLIER_TYPES);

export function supplierTypeOf({ type }: SupplierSettings): SupplierType<SupplierSettings> {
  return SUPPLIER_TYPES[type];
}
