import { z } from 'zod';
import type { ListAnswer } from '../../domain/orders/supplier.js';
import { fenAmount } from '../../lib/input/amounts.js';
import { numberAsText, wholeNumber } from '../../lib/input/fields.js';

const id = z.preprocess(numberAsText, z.string().min(1).max(128));
const count = wholeNumber(0, Number.MAX_SAFE_INTEGER).optional();

const row = z.object({
  requestId: id,
  status: z.enum(['charged', 'failed', 'pending', 'unknown']),
  costFen: fenAmount.optional(),
  supplierOrderId: id.optional(),
  at: z.int().min(0).optional(),
});
const page = z.object({ rows: z.array(row), pageCount: count, rowCount: count });
const problem = z.object({ problem: z.string() });

/** Keeps only the fields that it knows, and quotes no value, since a vendor's rows may hold card codes. */
export function readListAnswer(given: unknown): ListAnswer {
  const { data, error } = page.safeParse(given);
  const path = error?.issues[0]?.path.join('.') ?? '';
  return (
    problem.safeParse(given).data ?? data ?? { problem: `${path || 'the page'} is missing or malformed` }
  );
}
