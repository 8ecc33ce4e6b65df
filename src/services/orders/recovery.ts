import { z } from 'zod';
import type { Store } from '../../adapters/store/store.js';
import { markInDoubt } from '../../domain/orders/interventions.js';
import { OrderStatus } from '../../domain/orders/status.js';
import type { RecoveryReport } from '../../domain/views/orders.js';
import { noteText, type Attribution } from '../../engine/records/attribution.js';
import { switchedOn } from '../../lib/input/fields.js';
import type { OrderEngine } from './order-engine.js';

const WITHOUT_RESULT = { statuses: [OrderStatus.RECEIVED, OrderStatus.CHARGING] };

export const recoveryRequest = z
  .strictObject({ note: noteText.optional(), dryRun: switchedOn })
  .refine(({ note, dryRun }) => dryRun || note !== undefined, {
    path: ['note'],
    error: 'is required, except in a dry run',
  });

/** `db recover`. One commit puts the orders in doubt; the rest only shows it, and may be interrupted. */
export async function recoverDatabase(
  { store, orderEngine: engine }: { store: Store; orderEngine: OrderEngine },
  { dryRun, ...attribution }: Attribution & { dryRun: boolean },
): Promise<RecoveryReport> {
  const inDoubt = await store.orderSearch.countRecords(WITHOUT_RESULT);
  const report = { dryRun, ...(await store.stops.recover(attribution, { dryRun })), inDoubt };
  if (dryRun) return report;

  await store.guard.beat();
  const marked = new Set<string>();
  for await (const page of engine.idsMatching(store.orderSearch, WITHOUT_RESULT)) {
    const ids = page.filter((id) => !marked.has(id));
    for (const id of ids) marked.add(id);
    await engine.intervene(ids, (entry, context) => markInDoubt(entry, attribution, context));
  }
  return report;
}
