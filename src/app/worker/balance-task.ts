import type { BalanceAnswer, Supplier } from '../../domain/orders/supplier.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { messageOf } from '../../lib/errors.js';
import type { Redactor } from '../../lib/logging/redaction.js';
import { systemClock, within } from '../../lib/time/clock.js';

/** Runs on a worker. Never rejects, and ends by the call's deadline. */
export async function askBalance(
  supplier: Supplier,
  call: CallContext,
  redactor: Redactor,
): Promise<BalanceAnswer> {
  try {
    const asking = Promise.resolve(supplier.balance?.(call));
    const balanceFen = await within(systemClock, call.deadlineAt - Date.now(), asking, () => {
      throw new Error('timed out');
    });
    if (balanceFen === undefined || !Number.isSafeInteger(balanceFen))
      throw new Error('the balance is not a whole number of fen');
    return { balanceFen };
  } catch (error) {
    return { message: redactor.excerpt(messageOf(error)) };
  }
}
