import { ID_LENGTH } from '../retry/ids.js';
import { isTray, type Tray } from '../retry/lane.js';
import type { Interruption } from '../retry/lifecycle.js';
import { isClaimed, type Change, type Entry } from '../retry/record.js';
import type { Stepper } from '../retry/stepper.js';
import type { TrayState } from '../store/record-reader.js';
import { sleep } from '../time/clock.js';
import {
  appDestination,
  trayOf,
  type Envelope,
  type Message,
  type Outcome,
  type PushTask,
} from './message.js';
import type { MessageRunner } from './message-runner.js';

/** How soon a waiting pull notices what other nodes and commands have written. */
const POLL_MS = 250;
/** After another puller got there first. */
const LOOK_AGAIN_MS = 5;
/** Even a pull that does not wait goes on this often, while there seems to be something. */
const LOOKS_WITHOUT_WAITING = 5;
const PULLER_LEFT: Interruption = { status: 'not-started', message: 'the puller had left' };

export interface Pull {
  app: string;
  max: number;
  waitMs: number;
  instance?: string;
  /** By default, all. */
  topics?: string[];
}

export interface Lease {
  /** By the database's clock. */
  leaseExpiresAt: number;
}

export type Delivery = Envelope & Lease & { receipt: string; attempt: number };

/** Whoever waits for the answer to a pull. */
export interface Puller {
  readonly isGone: boolean;
}

interface Waiter {
  destination: string;
  wants(tray: Tray): boolean;
  wake(): void;
}

/** For apps that pull. A pull is the lifecycle's `begin`, a confirmation its `settle`, and the receipt the claim's token. */
export class Inboxes {
  private readonly waiters = new Set<Waiter>();
  private isClosed = false;

  constructor(private readonly runner: MessageRunner) {
    runner.on('rested', ({ record: { destination, lane, token } }) => {
      if (token !== null || !isTray(lane)) return;
      for (const waiter of this.waiters)
        if (waiter.destination === destination && waiter.wants(lane)) waiter.wake();
    });
  }

  async pull(pull: Pull, puller: Puller): Promise<Delivery[]> {
    const { clock } = this.runner.surroundings;
    const endsAt = clock.monotonic() + pull.waitMs;
    const waiter: Waiter = {
      destination: appDestination(pull.app),
      wants: trayTest(pull),
      wake: () => undefined,
    };
    this.waiters.add(waiter);
    try {
      for (let looks = 1; !puller.isGone && !this.isClosed; looks++) {
        // Listens before it looks, or a message that came in between would wait for the poll.
        const news = new Promise<void>((resolve) => (waiter.wake = resolve));
        const trays = await this.lookAt(pull, waiter);
        const due = trays.filter(({ dueInMs }) => dueInMs <= 0).map(({ tray }) => tray);
        const deliveries = due.length > 0 ? await this.collect(pull, due, puller) : [];
        if (deliveries.length > 0) return deliveries;

        const leftMs = endsAt - clock.monotonic();
        if (leftMs <= 0 && (due.length === 0 || looks >= LOOKS_WITHOUT_WAITING)) break;
        if (due.length > 0) await sleep(clock, LOOK_AGAIN_MS);
        else
          await news.finally(
            clock.after(
              Math.min(leftMs, untilNextPollMs(clock.monotonic()), trays[0]?.dueInMs ?? Infinity),
              () => waiter.wake(),
            ),
          );
      }
      return [];
    } finally {
      this.waiters.delete(waiter);
    }
  }

  /** False if the receipt is stale, or another app's. */
  async settle(app: string, receipt: string, outcome: Outcome | Interruption): Promise<boolean> {
    if (await this.withClaim(app, receipt, (entry, stepper) => stepper.settle(entry, outcome))) return true;
    if (outcome.status === 'confirmed' && receipt.length === 2 * ID_LENGTH)
      await this.noteLateConfirmation(app, receipt);
    return false;
  }

  async extend(app: string, receipt: string): Promise<Lease | undefined> {
    let lease: Lease | undefined;
    const change = await this.withClaim(app, receipt, (entry, stepper) => {
      lease = { leaseExpiresAt: stepper.leaseEndsAt };
      return stepper.renew(entry);
    });
    return change && lease;
  }

  /** Ends every wait, now and from now on. */
  close(): void {
    this.isClosed = true;
    for (const waiter of this.waiters) waiter.wake();
  }

  /** The trays that the pull is for, the one that has been due the longest first. */
  private async lookAt({ instance }: Pull, waiter: Waiter): Promise<TrayState[]> {
    const { records, surroundings } = this.runner;
    if (surroundings.destinations.isPaused(waiter.destination)) return [];
    const trays = await Promise.all(
      prefixesFor(instance).map((prefix) => records.trays(waiter.destination, prefix)),
    );
    return trays
      .flat()
      .filter(({ tray }) => waiter.wants(tray))
      .sort((a, b) => a.dueInMs - b.dueInMs);
  }

  private async collect({ app, max }: Pull, trays: Tray[], puller: Puller): Promise<Delivery[]> {
    const lease = { leaseExpiresAt: 0 };
    const changes = await this.runner.revise(
      { by: 'due', destination: appDestination(app), lanes: trays, limit: max },
      (entries, stepper) => {
        lease.leaseExpiresAt = stepper.leaseEndsAt;
        return puller.isGone ? [] : entries.flatMap((entry) => stepper.resume(entry) ?? []);
      },
      { collects: trays },
    );
    const deliveries = changes
      .filter(({ record }) => record.token !== null)
      .map((change) => toDelivery(change, lease));
    if (!puller.isGone) return deliveries;
    // Left to run out, their leases would cost each a retry.
    await Promise.all(deliveries.map(({ receipt }) => this.settle(app, receipt, PULLER_LEFT)));
    return [];
  }

  /** Without it, a person would see a parked call that seems to have failed, and have it made again. */
  private async noteLateConfirmation(app: string, receipt: string): Promise<void> {
    await this.runner.revise({ by: 'id', ids: [receipt.slice(0, ID_LENGTH)] }, (entries, stepper) =>
      entries.flatMap((entry) => {
        const { to, progress } = entry.subject;
        if (to !== app || progress.wasConfirmedLate) return [];
        const lastError = 'it was confirmed after its lease had ended';
        const subject: Message = {
          ...entry.subject,
          progress: { ...progress, wasConfirmedLate: true, lastError },
        };
        return stepper.annotate(entry, subject, { event: 'delivery', answer: 'confirmed', isLate: true });
      }),
    );
  }

  private async withClaim(
    app: string,
    receipt: string,
    decide: (entry: Entry<Message>, stepper: Stepper<Message, PushTask, Outcome>) => Change<Message>,
  ): Promise<Change<Message> | undefined> {
    const [change] = await this.runner.revise(
      { by: 'id', ids: [receipt.slice(0, ID_LENGTH)] },
      (entries, stepper) =>
        entries
          .filter(
            (entry) =>
              entry.subject.to === app &&
              receiptOf(entry) === receipt &&
              isClaimed(entry.record, stepper.moment.steadyNow),
          )
          .map((entry) => decide(entry, stepper)),
    );
    return change;
  }
}

/** All waiting pulls look at the same moments, and so share one read. */
function untilNextPollMs(now: number): number {
  return POLL_MS - (now % POLL_MS);
}

function prefixesFor(instance: string | undefined): Tray[] {
  return (instance === undefined ? [null] : [null, instance]).map((name) =>
    trayOf({ instance: name, topic: '' }),
  );
}

function trayTest({ instance, topics }: Pull): (tray: Tray) => boolean {
  const prefixes = prefixesFor(instance);
  return (tray) =>
    prefixes.some(
      (prefix) => tray.startsWith(prefix) && (topics?.includes(tray.slice(prefix.length)) ?? true),
    );
}

function toDelivery(change: Change<Message>, lease: Lease): Delivery {
  const { id, from, topic, payload, progress } = change.subject;
  return {
    id,
    from,
    topic,
    payload,
    resends: progress.resends,
    receipt: receiptOf(change),
    attempt: progress.attempts + 1,
    ...lease,
  };
}

function receiptOf({ record }: Entry<Message>): string {
  return record.id + (record.token ?? '');
}
