import { CardKeys } from '../../adapters/cards/card-keys.js';
import type { RekeyReport } from '../../domain/views/cards.js';
import { InputError } from '../../lib/reasons/errors.js';
import { sleep, systemClock } from '../../lib/time/clock.js';
import type { ServiceContext } from '../operations/context.js';

/** Leaves SQLite's one write lock to the orders between two commits. */
const PAUSE_MS = 20;

export async function refuseMissingKeys({ store, config }: ServiceContext): Promise<void> {
  const { ids } = new CardKeys(config.cardKey);
  let total = 0;
  for (const id of await store.cardSeals.keyIds())
    if (!ids.includes(id)) total += await store.cardSeals.count(id);
  if (total > 0) throw new InputError({ code: 'card-key-missing', total });
}

/** Encrypts every card with the first key. It may be interrupted, and run beside the nodes. */
export async function rekeyCards(context: ServiceContext, { keyIsLost = false } = {}): Promise<RekeyReport> {
  const { store, config } = context;
  if (!keyIsLost) await refuseMissingKeys(context);
  const keys = new CardKeys(config.cardKey);
  const report = { rekeyed: 0, unreadable: 0 };
  for (const id of await store.cardSeals.keyIds()) {
    while (id !== keys.ids[0]) {
      const { rekeyed, unreadable } = await store.cardSeals.reseal(id, keys);
      if (rekeyed + unreadable === 0) break;
      report.rekeyed += rekeyed;
      report.unreadable += unreadable;
      await sleep(systemClock, PAUSE_MS);
    }
  }
  return report;
}
