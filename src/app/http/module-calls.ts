import type { AskWorker } from '../../adapters/modules/module-request.js';
import type { Setup } from '../../services/operations/context.js';
import { callParty, type PartyTask } from '../../services/operations/party-calls.js';

export function askerOf(setup: () => Setup, group: PartyTask['group'], name: string): AskWorker {
  return async (method, ...args) => {
    const outcome = await callParty(setup(), { group, name, method, args });
    if (outcome.status !== 'returned')
      throw new Error(`${group}.${name}: ${method} failed: ${outcome.message}`);
    return outcome.value;
  };
}
