import { isSafeNumber, LosslessNumber } from 'lossless-json';
import { z } from 'zod';

const MAX_BYTES = 2048;

/** What a platform gives for the supplier beside the account, such as a game's zone. */
export type OrderData = Record<string, unknown>;

export const orderData: z.ZodType<OrderData> = z
  .preprocess(plain, z.record(z.string(), z.unknown(), 'must be a JSON object'))
  .refine(
    (data) => Buffer.byteLength(JSON.stringify(data)) <= MAX_BYTES,
    `must be at most ${MAX_BYTES} bytes of JSON`,
  );

export function isSameData(a: OrderData | undefined, b: OrderData | undefined): boolean {
  return JSON.stringify(a ?? {}) === JSON.stringify(b ?? {});
}

/** Keys are sorted, so that a repeat compares equal. A number that JavaScript would round becomes text. */
function plain(value: unknown): unknown {
  if (value instanceof LosslessNumber) return isSafeNumber(value.value) ? Number(value.value) : value.value;
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([name, member]) => [name, plain(member)]));
}
