import type { BalanceAnswer } from '../../domain/orders/supplier.js';
import type { Setup } from '../operations/context.js';
import { callParty } from '../operations/party-calls.js';

export async function askBalance(setup: Setup, name: string): Promise<BalanceAnswer> {
  const outcome = await callParty(setup, { group: 'suppliers', name, method: 'balance', args: [] });
  if (outcome.status !== 'returned') return { message: outcome.message };
  return Number.isSafeInteger(outcome.value)
    ? { balanceFen: outcome.value as number }
    : { message: 'the balance is not a whole number of fen' };
}
