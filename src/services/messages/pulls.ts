import { noteLateConfirmation } from '../../domain/messages/interventions.js';
import {
  appDestination,
  pullQueueOf,
  type DeliveryOutcome,
  type Envelope,
  type Message,
} from '../../domain/messages/message.js';
import type { Receipt } from '../../engine/pulls.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import { isPullQueue, type PullQueue, type Queue } from '../../engine/records/queue.js';
import type { Entry } from '../../engine/records/record.js';
import type { QueueState, RecordStore } from '../../engine/records/record-store.js';
import { ID_LENGTH } from '../../lib/ids.js';
import { sleep } from '../../lib/time/clock.js';
import type { MessageEngine } from './message-engine.js';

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

interface Waiter {
  destination: string;
  wants(queue: Queue): boolean;
  wake(): void;
}

/** For apps that pull. A pull is the lifecycle's `begin`, a confirmation its `settle`, and the receipt the claim's token. */
export class MessagePulls {
  private readonly waiters = new Set<Waiter>();
  private isClosed = false;

  constructor(
    private readonly engine: MessageEngine,
    private readonly records: RecordStore<Message>,
  ) {
    engine.events.on('rested', ({ record: { destination, queue, token } }) => {
      if (token !== null || !isPullQueue(queue)) return;
      for (const waiter of this.waiters)
        if (waiter.destination === destination && waiter.wants(queue)) waiter.wake();
    });
  }

  async pull(pull: Pull, isPullerGone: () => boolean): Promise<Delivery[]> {
    const { clock } = this.engine.runtime;
    const endsAt = clock.monotonic() + pull.waitMs;
    const waiter: Waiter = {
      destination: appDestination(pull.app),
      wants: queueTest(pull),
      wake: () => undefined,
    };
    this.waiters.add(waiter);
    try {
      for (let looks = 1; !isPullerGone() && !this.isClosed; looks++) {
        // Listens before it looks, or a message that came in between would wait for the poll.
        const news = new Promise<void>((resolve) => (waiter.wake = resolve));
        const queues = await this.lookAt(pull, waiter);
        const due = queues.filter(({ dueInMs }) => dueInMs <= 0).map(({ queue }) => queue as PullQueue);
        const deliveries = due.length > 0 ? await this.claim(pull, due, isPullerGone) : [];
        if (deliveries.length > 0) return deliveries;

        const leftMs = endsAt - clock.monotonic();
        if (leftMs <= 0 && (due.length === 0 || looks >= LOOKS_WITHOUT_WAITING)) break;
        if (due.length > 0) await sleep(clock, LOOK_AGAIN_MS);
        else
          await news.finally(
            clock.after(
              Math.min(leftMs, untilNextPollMs(clock.monotonic()), queues[0]?.dueInMs ?? Infinity),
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
  async settle(app: string, receipt: string, outcome: DeliveryOutcome | Interruption): Promise<boolean> {
    const claim = claimOf(app, receipt);
    if (await this.engine.pulls.settle(claim, outcome)) return true;
    if (outcome.status === 'confirmed' && claim.token.length === ID_LENGTH)
      await this.engine.intervene([claim.id], ({ subject }) => noteLateConfirmation(subject, app));
    return false;
  }

  async extend(app: string, receipt: string): Promise<Lease | undefined> {
    const leaseExpiresAt = await this.engine.pulls.renew(claimOf(app, receipt));
    return leaseExpiresAt === undefined ? undefined : { leaseExpiresAt };
  }

  /** Ends every wait, now and from now on. */
  close(): void {
    this.isClosed = true;
    for (const waiter of this.waiters) waiter.wake();
  }

  /** The queues that the pull is for, the one that has been due the longest first. */
  private async lookAt({ instance }: Pull, waiter: Waiter): Promise<QueueState[]> {
    if (this.engine.runtime.destinations.isPaused(waiter.destination)) return [];
    const queues = await Promise.all(
      prefixesFor(instance).map((prefix) => this.records.queues(waiter.destination, prefix)),
    );
    return queues
      .flat()
      .filter(({ queue }) => waiter.wants(queue))
      .sort((a, b) => a.dueInMs - b.dueInMs);
  }

  private async claim(
    { app, max }: Pull,
    queues: PullQueue[],
    isPullerGone: () => boolean,
  ): Promise<Delivery[]> {
    const due = { destination: appDestination(app), queues, limit: max };
    const { claims, leaseEndsAt } = await this.engine.pulls.claim(due, () => !isPullerGone());
    const deliveries = claims.map((claim) => toDelivery(claim, leaseEndsAt));
    if (!isPullerGone()) return deliveries;
    // Left to run out, their leases would cost each a retry.
    await Promise.all(deliveries.map(({ receipt }) => this.settle(app, receipt, PULLER_LEFT)));
    return [];
  }
}

/** All waiting pulls look at the same moments, and so share one read. */
function untilNextPollMs(now: number): number {
  return POLL_MS - (now % POLL_MS);
}

function prefixesFor(instance: string | undefined): PullQueue[] {
  return (instance === undefined ? [null] : [null, instance]).map((name) =>
    pullQueueOf({ instance: name, topic: '' }),
  );
}

function queueTest({ instance, topics }: Pull): (queue: Queue) => boolean {
  const prefixes = prefixesFor(instance);
  return (queue) =>
    prefixes.some(
      (prefix) => queue.startsWith(prefix) && (topics?.includes(queue.slice(prefix.length)) ?? true),
    );
}

function toDelivery({ subject, record }: Entry<Message>, leaseExpiresAt: number): Delivery {
  const { id, from, topic, payload } = subject;
  const { resends, attempts } = subject.progress;
  const receipt = record.id + (record.token ?? '');
  return { id, from, topic, payload, resends, receipt, attempt: attempts + 1, leaseExpiresAt };
}

function claimOf(app: string, receipt: string): Receipt {
  return {
    destination: appDestination(app),
    id: receipt.slice(0, ID_LENGTH),
    token: receipt.slice(ID_LENGTH),
  };
}
