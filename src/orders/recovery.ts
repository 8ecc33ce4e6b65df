import { z } from 'zod';
import { switchedOn } from '../input/fields.js';
import type { Moment } from '../retry/lifecycle.js';
import { pagesOf } from '../retry/pages.js';
import { isClaimed, type Change, type Entry } from '../retry/record.js';
import { noteText, operatorEvent, type Signature } from '../retry/signature.js';
import type { Stepper } from '../retry/stepper.js';
import type { Store } from '../store/store.js';
import { doubtAbout } from './doubt.js';
import type { OrderRunner } from './order-runner.js';
import type { Order } from './order.js';
import { OrderStatus } from './status.js';
import type { OrderOutcome, OrderTask } from './task.js';

const PAGE_SIZE = 200;
const WITHOUT_RESULT = { statuses: [OrderStatus.RECEIVED, OrderStatus.CHARGING] };

export const recoveryRequest = z
  .strictObject({ note: noteText.optional(), dryRun: switchedOn })
  .refine(({ note, dryRun }) => dryRun || note !== undefined, {
    path: ['note'],
    error: 'is required, except in a dry run',
  });

export interface RecoveryReport {
  dryRun: boolean;
  wasStopped: boolean;
  /** Orders that arrived from then on may be missing. */
  missingSince: number;
  inDoubt: number;
}

/** `db recover`. One commit puts the orders in doubt; the rest only shows it, and may be interrupted. */
export async function recoverDatabase(
  store: Store,
  runner: OrderRunner,
  { dryRun, ...signature }: Signature & { dryRun: boolean },
): Promise<RecoveryReport> {
  const inDoubt = await store.orderSearch.countRecords(WITHOUT_RESULT);
  const report = { dryRun, ...(await store.stops.recover(signature, { dryRun })), inDoubt };
  if (dryRun) return report;

  await store.guard.beat();
  const marked = new Set<string>();
  for (const destination of await runner.records.destinations()) {
    const pages = pagesOf(PAGE_SIZE, (range) =>
      store.orderSearch.recordPage(WITHOUT_RESULT, { destination, ...range }),
    );
    for await (const page of pages) {
      // Parking may move an order to a destination that is still to come.
      const ids = page.map(({ id }) => id).filter((id) => !marked.has(id));
      if (ids.length === 0) continue;
      for (const id of ids) marked.add(id);
      await runner.revise(
        { by: 'id', ids },
        (entries, stepper) =>
          entries
            .filter((entry) => isRestored(entry, stepper.moment))
            .map((entry) => mark(entry, stepper, signature)),
        { mayClaim: false },
      );
    }
  }
  return report;
}

function isRestored({ subject }: Entry<Order>, { standing }: Moment): boolean {
  return doubtAbout(subject, standing)?.cause === 'restored';
}

/** Parks the order or has its request queried, unless a call or a person already has it. */
function mark(
  entry: Entry<Order>,
  stepper: Stepper<Order, OrderTask, OrderOutcome>,
  signature: Signature,
): Change<Order> {
  const event = operatorEvent('put in doubt', signature);
  if (isClaimed(entry.record, stepper.moment.steadyNow) || entry.subject.progress.hold !== undefined)
    return stepper.annotate(entry, entry.subject, event);
  const change = stepper.hasten(entry);
  change.history.unshift(event);
  return change;
}
