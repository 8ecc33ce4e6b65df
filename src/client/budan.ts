import { randomUUID } from 'node:crypto';
import { messageOf } from '../lib/errors.js';
import { checkedOptions, type CallOptions } from './call-options.js';
import {
  methodDecoration,
  type AnyFunction,
  type MethodDecoration,
  type MethodOptions,
} from './decorator.js';
import { BudanError, type ErrorListener } from './errors.js';
import { toJson } from './json.js';
import { checkPayload } from './payload-check.js';
import { RecordOutbox } from './record-outbox.js';
import { RecordedCall, type CallPayload, type Recording } from './recorded-call.js';
import { Reporter } from './reporter.js';
import type { Duration, RetryPolicy } from './retry-policy.js';
import { Sealer } from './sealing.js';
import { MemorySeenStore, type SeenStore } from './seen-store.js';
import { Transport } from './transport.js';
import { Worker, type Handler } from './worker.js';

export interface ClientOptions {
  /** The service's `listen` address. */
  url: string;
  token: string;
  /** This process's name, for messages that are tied to one. */
  instance?: string;
  /** Messages handled at once. By default 10. */
  concurrency?: number;
  seen?: SeenStore;
  /** How long a message or a record is sent again while the service is away. By default 10,000. */
  patienceMs?: number;
  /** False for a process that records calls, and leaves their re-pushes to another. */
  runsRepushes?: boolean;
  /** The first encrypts the arguments of failed calls, and any decrypts. The token comes last. */
  sealingSecrets?: string[];
  /** By default, errors are printed to standard error. */
  onError?: ErrorListener;
}

export interface Outgoing {
  topic: string;
  payload: unknown;
  /** Unique within this app; a repeat is stored once. By default random. */
  id?: string;
  /** By default, each subscriber of the topic. */
  to?: string;
  instance?: string;
  delay?: Duration;
  retry?: RetryPolicy;
}

export interface Sent {
  id: string;
  recipients: string[];
}

/** One app's connection to the service. */
export class Budan {
  private readonly transport: Transport;
  private readonly worker: Worker;
  private readonly recording: Recording;
  private readonly recordedTopics = new Set<string>();
  private readonly patienceMs: number;
  private readonly runsRepushes: boolean;

  constructor(options: ClientOptions) {
    const {
      url,
      token,
      instance,
      concurrency = 10,
      seen = new MemorySeenStore(),
      sealingSecrets = [],
    } = options;
    const { patienceMs = 10_000 } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1)
      throw new BudanError('concurrency must be a whole number above 0');
    if (!(patienceMs > 0)) throw new BudanError('patienceMs must be above 0');
    if (!sealingSecrets.every(Boolean)) throw new BudanError('sealingSecrets must not hold an empty secret');
    const reporter = new Reporter(options.onError);
    this.patienceMs = patienceMs;
    this.runsRepushes = options.runsRepushes ?? true;
    this.transport = new Transport(url, token);
    this.worker = new Worker(this.transport, { instance, concurrency, seen, reporter });
    this.recording = {
      outbox: new RecordOutbox(this.transport, this.patienceMs, reporter),
      sealer: new Sealer([...sealingSecrets, token]),
      reporter,
    };
  }

  /** Resolves once the message is on disk. After an error with no `status`, it may or may not be. */
  async send({ id = randomUUID(), payload = null, ...rest }: Outgoing): Promise<Sent> {
    let body: string;
    try {
      checkPayload(payload);
      body = toJson({ id, payload, ...rest });
    } catch (error) {
      if (error instanceof BudanError) throw error;
      throw new BudanError(`the payload cannot be written as JSON: ${messageOf(error)}`);
    }
    return this.transport.insist('/messages', body, this.patienceMs);
  }

  /** Registers work for this app's own handler of that name. */
  redo(
    name: string,
    payload: unknown,
    policy?: RetryPolicy,
    options?: Pick<Outgoing, 'id' | 'delay' | 'instance'>,
  ): Promise<Sent> {
    return this.send({ ...options, topic: name, to: '@self', payload, retry: policy });
  }

  /** Starts to pull this topic or redo task. The payload's type is your word; nothing checks it. */
  handle<Payload = unknown>(name: string, handler: Handler<Payload>): void {
    this.worker.add(name, handler as Handler);
  }

  /** The same function, with each call recorded. */
  wrap<Fn extends AnyFunction>(
    options: CallOptions<ThisParameterType<Fn>, Parameters<Fn>, Awaited<ReturnType<Fn>>>,
    fn: Fn,
  ): Fn {
    return this.record(options, fn);
  }

  /** A method decorator that does what `wrap` does. Give it the class and the method's name to have its options typed. */
  recorded<This, Name extends keyof This = never>(
    options: MethodOptions<This, Name>,
  ): MethodDecoration<This> {
    return methodDecoration(options, (operation, method) => this.record({ ...options, operation }, method));
  }

  /** Pulls no more, and waits for the handlers that run and the records that are on their way. */
  async stop(): Promise<void> {
    await this.worker.stop();
    await this.recording.outbox.flush();
    await this.recording.reporter.flush();
  }

  private record<Fn extends AnyFunction>(options: object, fn: Fn): Fn {
    const call = new RecordedCall(fn, checkedOptions(options), this.recording);
    // Two functions under one name would be run with each other's arguments.
    if (this.recordedTopics.has(call.topic))
      throw new BudanError(`${call.topic} is recorded twice; give each an operation of its own`);
    this.recordedTopics.add(call.topic);
    if (this.runsRepushes)
      this.handle<CallPayload>(call.topic, (payload, { id }) => call.runAgain(payload, id));
    return new Proxy(fn, { apply: (_, self, args: unknown[]) => call.runInPlace(self, args) });
  }
}
