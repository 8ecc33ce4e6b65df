import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../lib/errors.js';
import { BudanError } from './errors.js';
import { toJson } from './json.js';
import { Lease } from './lease.js';
import type { Reporter } from './reporter.js';
import type { SeenStore } from './seen-store.js';
import { pauseAfter, type Transport } from './transport.js';

/** Short, because a stop lets the pull end: cutting it off could strand a message that was on its way. */
const PULL_WAIT_MS = 2000;
const MAX_PER_PULL = 100;

export interface Delivery {
  id: string;
  from: string;
  topic: string;
  /** From 1. */
  attempt: number;
  /** How often a person has had it delivered again after it was confirmed. */
  resends: number;
  /** Aborts if the lease is lost, after which another process may be given the message. */
  signal: AbortSignal;
}

/** Returning confirms the message, and throwing fails it. */
export type Handler<Payload = unknown> = (payload: Payload, delivery: Delivery) => unknown;

type Pulled = Omit<Delivery, 'signal' | 'resends'> & {
  resends?: number;
  to: string;
  payload: unknown;
  receipt: string;
  leaseMs: number;
};

export interface WorkerSettings {
  instance: string | undefined;
  concurrency: number;
  seen: SeenStore;
  reporter: Reporter;
}

/** Pulls the topics that have a handler, as many messages as it has room for. */
export class Worker {
  private readonly handlers = new Map<string, Handler>();
  private readonly running = new Set<Promise<void>>();
  /** By seen-store key. A message whose lease was lost can come back while its handler still runs. */
  private readonly latestRuns = new Map<string, Promise<unknown>>();
  private readonly stopping = new AbortController();
  private pulling: Promise<void> | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly settings: WorkerSettings,
  ) {}

  add(topic: string, handler: Handler): void {
    if (this.stopping.signal.aborted) throw new BudanError('the client has been stopped');
    if (typeof handler !== 'function') throw new BudanError(`the handler of ${topic} must be a function`);
    // One bad topic would have every pull refused.
    if (!/^(?!\s)\P{Cc}{1,128}(?<!\s)$/u.test(topic))
      throw new BudanError(
        `"${topic}" is no topic: it must be one line of up to 128 characters, with no space around it`,
      );
    if (this.handlers.has(topic)) throw new BudanError(`${topic} already has a handler`);
    this.handlers.set(topic, handler);
    this.pulling ??= this.pullUntilStopped();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.pulling;
    await Promise.all(this.running);
  }

  private async pullUntilStopped(): Promise<void> {
    const { signal } = this.stopping;
    const { concurrency, reporter } = this.settings;
    // Lets the handlers that are added together go into the first pull.
    await nextTurn();
    for (let failures = 0; !signal.aborted;) {
      if (this.running.size >= concurrency) {
        await Promise.race(this.running);
        continue;
      }
      try {
        for (const message of await this.pull(concurrency - this.running.size)) this.begin(message);
        failures = 0;
      } catch (error) {
        if (++failures === 1)
          reporter.report(new BudanError(`could not pull, and will keep trying: ${messageOf(error)}`));
        await sleep(pauseAfter(failures), undefined, { signal }).catch(() => undefined);
      }
    }
  }

  private async pull(room: number): Promise<Pulled[]> {
    const pull = {
      max: Math.min(room, MAX_PER_PULL),
      wait: `${PULL_WAIT_MS}ms`,
      instance: this.settings.instance,
      topics: [...this.handlers.keys()],
    };
    return (await this.transport.post<{ messages: Pulled[] }>('/messages/pull', toJson(pull), PULL_WAIT_MS))
      .messages;
  }

  private begin(message: Pulled): void {
    const work = this.work(message).finally(() => this.running.delete(work));
    this.running.add(work);
  }

  private async work(message: Pulled): Promise<void> {
    const key = seenKeyOf(message);
    const lease = new Lease(this.transport, message, this.settings.reporter);
    const handle = (): Promise<unknown> => this.handleUnlessSeen(key, message, lease.signal);
    const run = this.latestRuns.get(key)?.then(handle, handle) ?? handle();
    this.latestRuns.set(key, run);
    await run.then(
      (result) => lease.confirm(result),
      (error: unknown) => lease.fail(error),
    );
    if (this.latestRuns.get(key) === run) this.latestRuns.delete(key);
  }

  private async handleUnlessSeen(
    key: string,
    { id, from, topic, attempt, resends = 0, payload }: Pulled,
    signal: AbortSignal,
  ): Promise<unknown> {
    const { seen, reporter } = this.settings;
    if (await seen.has(key)) return undefined;
    signal.throwIfAborted();
    const handler = this.handlers.get(topic);
    if (!handler) throw new BudanError(`${topic} has no handler`);
    const result = await handler(payload, { id, from, topic, attempt, resends, signal });
    try {
      await seen.add(key);
    } catch (error) {
      // The work is done, so failing the message would only have it done twice.
      reporter.report(new BudanError(`the seen-store did not take message ${id}: ${messageOf(error)}`));
    }
    return result;
  }
}

/** A person who resends a confirmed message wants it handled again, so each such resend has a key of its own. */
function seenKeyOf({ to, from, id, resends }: Pulled): string {
  return `${to}${resends ? `#${resends}` : ''} ${from} ${id}`;
}
