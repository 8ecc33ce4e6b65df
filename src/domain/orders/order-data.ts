import { z } from 'zod';
import { plainJson } from '../../lib/input/json.js';

const MAX_BYTES = 2048;

/** What a platform gives for the supplier beside the account, such as a game's zone. */
export type OrderData = Record<string, unknown>;

export const orderData: z.ZodType<OrderData> = z
  .preprocess(plainJson, z.record(z.string(), z.unknown(), 'must be a JSON object'))
  .refine(
    (data) => Buffer.byteLength(JSON.stringify(data)) <= MAX_BYTES,
    `must be at most ${MAX_BYTES} bytes of JSON`,
  );

export function isSameData(a: OrderData | undefined, b: OrderData | undefined): boolean {
  return JSON.stringify(a ?? {}) === JSON.stringify(b ?? {});
}
