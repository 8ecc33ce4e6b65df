import { EventEmitter } from 'node:events';
import type { Clock } from '../time/clock.js';
import { Dispatcher } from './dispatcher.js';
import { Gate, type Limits } from './gate.js';

/** No call goes to a destination that left the configuration, but its records still need turns to be moved. */
const UNCONFIGURED: Limits = { concurrency: 100, breaker: { failures: 1, pauseMs: 0 } };

/** In a pause, stands for every destination. */
export const EVERYTHING = '*';

/** This process's gates and dispatchers, by destination. */
export class Destinations extends EventEmitter<{ breaker: [destination: string, isClosed: boolean] }> {
  private readonly dispatchers = new Map<string, Dispatcher>();
  private limits: ReadonlyMap<string, Limits> = new Map();
  private paused: ReadonlySet<string> = new Set();
  private isStopped = false;

  constructor(private readonly clock: Clock) {
    super();
  }

  configure(limits: ReadonlyMap<string, Limits>): this {
    this.limits = limits;
    for (const [name, { gate }] of this.dispatchers) gate.configure(limits.get(name) ?? UNCONFIGURED);
    return this;
  }

  setPauses(paused: ReadonlySet<string>): void {
    this.paused = paused;
    for (const [name, { gate }] of this.dispatchers) gate.setPaused(this.isPaused(name));
  }

  isPaused(name: string): boolean {
    return this.paused.has(name) || this.paused.has(EVERYTHING);
  }

  get withOpenBreaker(): string[] {
    return [...this.dispatchers]
      .filter(([name, { gate }]) => this.isConfigured(name) && !gate.isBreakerClosed)
      .map(([name]) => name);
  }

  isConfigured(name: string): boolean {
    return this.limits.has(name);
  }

  get(name: string): Dispatcher {
    return this.dispatchers.get(name) ?? this.add(name);
  }

  stop(): void {
    this.isStopped = true;
    for (const dispatcher of this.dispatchers.values()) dispatcher.stop();
  }

  private add(name: string): Dispatcher {
    const gate = new Gate(this.limits.get(name) ?? UNCONFIGURED, this.clock);
    gate.setPaused(this.isPaused(name));
    gate.on('breaker', (isClosed) => this.emit('breaker', name, isClosed));
    const dispatcher = new Dispatcher(gate, this.clock);
    if (this.isStopped) dispatcher.stop();
    this.dispatchers.set(name, dispatcher);
    return dispatcher;
  }
}
