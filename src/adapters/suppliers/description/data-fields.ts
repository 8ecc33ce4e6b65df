// Puts an order's `data` into a vendor's own fields. A zone that was left out would send the top-up elsewhere.
import type { z } from 'zod';
import type { OrderData } from '../../../domain/orders/order-data.js';
import { namedSection, text } from '../../../lib/input/setting-fields.js';
import { asText } from './documents.js';
import { UnsendableError } from './unsendable.js';

export const IGNORE = 'ignore';

/** By the name in `data`: the vendor's field, or `ignore`. */
export function dataFields(field: z.ZodType<string>): z.ZodType<ReadonlyMap<string, string>> {
  return namedSection(text, field);
}

/** Throws `UnsendableError` if a member would be lost. */
export function fieldsFrom(
  data: OrderData | undefined,
  mapping: ReadonlyMap<string, string>,
  isTaken: (field: string) => boolean,
): Record<string, string> {
  const fields = new Map<string, string>();
  for (const [name, member] of Object.entries(data ?? {})) {
    const [field, value] = [mapping.get(name) ?? name, asText(member)];
    if (field === IGNORE || !value) continue;
    if (!isTaken(field) || (fields.get(field) ?? value) !== value)
      throw new UnsendableError(`the supplier has no field for data.${name}; map it under dataFields`);
    fields.set(field, value);
  }
  return Object.fromEntries(fields);
}
