import { messageOf } from '../input/input-error.js';
import type { Redactor } from '../logging/redaction.js';
import type { CallContext } from '../pool/call-context.js';
import { systemClock, within } from '../time/clock.js';
import type { Supplier } from './supplier.js';

export type BalanceAnswer = { balanceFen: number } | { message: string };

/** Runs on a worker. Never rejects, and ends by the call's deadline. */
export async function askBalance(
  supplier: Supplier,
  call: CallContext,
  redactor: Redactor,
): Promise<BalanceAnswer> {
  try {
    const balanceFen = await within(
      systemClock,
      call.deadlineAt - Date.now(),
      Promise.resolve(supplier.balance?.(call)),
      () => {
        throw new Error('timed out');
      },
    );
    if (balanceFen === undefined || !Number.isSafeInteger(balanceFen))
      throw new Error('the balance is not a whole number of fen');
    return { balanceFen };
  } catch (error) {
    return { message: redactor.excerpt(messageOf(error)) };
  }
}
