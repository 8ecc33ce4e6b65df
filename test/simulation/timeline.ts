import { setImmediate as microtasksDrained } from 'node:timers/promises';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { Clock } from '#src/lib/time/clock.js';

/** Simulated time and chance. Everything that happens is an event here, so a seed decides the whole run. */
export class Timeline {
  now = 1_800_000_000_000;
  /** While false, `fault` never strikes. */
  hasFaults = true;
  /** Latest first. */
  #events: { at: number; action?: () => unknown }[] = [];
  readonly #generator: ReturnType<typeof xoroshiro128plus>;

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(seed);
    // Neighbouring seeds begin alike.
    this.#generator.jump();
  }

  random = () => uniformFloat64(this.#generator);

  between(low: number, high: number) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  pick<const Choice>(choices: readonly Choice[]) {
    return choices[this.between(0, choices.length - 1)] as Choice;
  }

  chance(probability: number) {
    return this.random() < probability;
  }

  fault(probability: number) {
    return this.hasFaults && this.chance(probability);
  }

  after(delayMs: number, action: () => unknown) {
    const event: { at: number; action?: () => unknown } = { at: this.now + Math.max(0, delayMs), action };
    this.#events.splice(this.#events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return () => (event.action = undefined);
  }

  sleep(delayMs: number) {
    return new Promise<void>((resolve) => this.after(delayMs, resolve));
  }

  async runFor(durationMs: number) {
    const endsAt = this.now + durationMs;
    await microtasksDrained();
    while ((this.#events.at(-1)?.at ?? Infinity) <= endsAt) {
      const { at, action } = this.#events.pop()!;
      if (!action) continue;
      this.now = at;
      action();
      await microtasksDrained();
    }
    this.now = endsAt;
  }
}

/** One process's view of time: it may be wrong, stand still for a while, or end. */
export class ProcessClock implements Clock {
  isDead = false;
  #frozenUntil = 0;
  readonly #timeline: Timeline;
  #skewMs: number;
  readonly #bootedAt: number;

  constructor(timeline: Timeline) {
    this.#timeline = timeline;
    this.#skewMs = timeline.between(-60_000, 60_000);
    this.#bootedAt = timeline.now - timeline.between(0, 1e8);
  }

  now() {
    return this.#timeline.now + this.#skewMs;
  }

  monotonic() {
    return this.#timeline.now - this.#bootedAt;
  }

  /** Of the wall clock alone. */
  step(stepMs: number) {
    this.#skewMs += stepMs;
  }

  freeze(durationMs: number) {
    this.#frozenUntil = this.#timeline.now + durationMs;
  }

  after(delayMs: number, callback: () => void) {
    const fire = () => {
      const frozenMs = this.#frozenUntil - this.#timeline.now;
      if (frozenMs > 0) cancel = this.#timeline.after(frozenMs, fire);
      else if (!this.isDead) callback();
    };
    let cancel = this.#timeline.after(delayMs, fire);
    return () => cancel();
  }

  sleep(delayMs: number) {
    return new Promise<void>((resolve) => this.after(delayMs, resolve));
  }

  nextTurn() {
    return this.sleep(0);
  }
}
