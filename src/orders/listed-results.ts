// The result that an imported file gives for an order which has none here, as after a restore.
import { operatorEvent } from '../retry/signature.js';
import type { OrderRunner } from './order-runner.js';
import { revised, type ListedResult } from './order.js';
import { stateOf } from './status.js';

/** By order id. From then on the order is not charged, and a person is held to that result. */
export async function keepListedResults(
  runner: OrderRunner,
  results: Map<string, ListedResult>,
  actor: string,
): Promise<void> {
  if (results.size === 0) return;
  await runner.revise(
    { by: 'id', ids: [...results.keys()] },
    (entries, stepper) =>
      entries.flatMap((entry) => {
        const { id, status, progress } = entry.subject;
        const listedAs = results.get(id);
        if (stateOf(status) !== 'processing' || listedAs === progress.listedAs) return [];
        const event = operatorEvent(`listed as ${String(listedAs)} in a file imported`, { actor });
        return stepper.annotate(entry, revised(entry.subject, { listedAs }), event);
      }),
    { mayClaim: false },
  );
}
