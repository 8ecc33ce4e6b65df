import { EventEmitter } from 'node:events';
import type { Clock } from '../../lib/time/clock.js';
import { Dispatcher } from './dispatcher.js';
import { Gate, type Limits } from './gate.js';

/** No call goes to a destination that left the configuration, but its records still need turns to be moved. */
const UNCONFIGURED: Limits = { concurrency: 100, breaker: { failures: 1, pauseMs: 0 } };

const LATELY_MS = 600_000;

export interface BreakerTrouble {
  destination: string;
  isOpen: boolean;
  cause: string;
  agoMs: number;
}

/** In a pause, stands for every destination. */
export const EVERYTHING = '*';

/** This process's gates and dispatchers, by destination. */
export class Destinations extends EventEmitter<{ breaker: [destination: string, isClosed: boolean] }> {
  private readonly dispatchers = new Map<string, Dispatcher>();
  private limits: ReadonlyMap<string, Limits> = new Map();
  private paused: ReadonlySet<string> = new Set();
  isHalted = false;
  isStopped = false;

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

  /** Has the effect of a pause of everything, for as long as the database must not be acted on. */
  setHalted(isHalted: boolean): void {
    this.isHalted = isHalted;
    this.setPauses(this.paused);
  }

  isPaused(name: string): boolean {
    return this.isHalted || this.paused.has(name) || this.paused.has(EVERYTHING);
  }

  /** One that closed lately is listed too, so that a person who comes to look still finds the cause. */
  get troubledBreakers(): BreakerTrouble[] {
    return [...this.dispatchers].flatMap(([destination, { gate }]) => {
      const { lastTrip, areBreakersClosed } = gate;
      const agoMs = this.clock.monotonic() - (lastTrip?.at ?? 0);
      if (!lastTrip || !this.isConfigured(destination) || (areBreakersClosed && agoMs > LATELY_MS)) return [];
      return { destination, isOpen: !areBreakersClosed, cause: lastTrip.cause, agoMs };
    });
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
