import type { TranscriptEntry } from '../../lib/http/transcript.js';
import type { Setup } from '../operations/context.js';
import { callParty } from '../operations/party-calls.js';

type BalanceAnswer = ({ balanceFen: number } | { message: string }) & { transcript?: TranscriptEntry[] };

export async function askBalance(
  setup: Setup,
  name: string,
  { isRecorded = false } = {},
): Promise<BalanceAnswer> {
  const outcome = await callParty(setup, {
    group: 'suppliers',
    name,
    method: 'balance',
    args: [],
    isRecorded,
  });
  const { transcript } = outcome;
  if (outcome.status !== 'returned') return { message: outcome.message, transcript };
  return Number.isSafeInteger(outcome.value)
    ? { balanceFen: outcome.value as number, transcript }
    : { message: 'the balance is not a whole number of fen', transcript };
}
