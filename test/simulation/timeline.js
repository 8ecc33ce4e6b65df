import { setImmediate as microtasksDrained } from 'node:timers/promises';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';

/** Simulated time and chance. Everything that happens is an event here, so a seed decides the whole run. */
export class Timeline {
  now = 1_800_000_000_000;
  /** While false, `fault` never strikes. */
  hasFaults = true;
  /** Latest first. */
  #events = [];
  #generator;

  constructor(seed) {
    this.#generator = xoroshiro128plus(seed);
    // Neighbouring seeds begin alike.
    this.#generator.jump();
  }

  random = () => uniformFloat64(this.#generator);

  between(low, high) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }

  chance(probability) {
    return this.random() < probability;
  }

  fault(probability) {
    return this.hasFaults && this.chance(probability);
  }

  after(delayMs, action) {
    const event = { at: this.now + Math.max(0, delayMs), action };
    this.#events.splice(this.#events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return () => (event.action = undefined);
  }

  sleep(delayMs) {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  async runFor(durationMs) {
    const endsAt = this.now + durationMs;
    await microtasksDrained();
    while (this.#events.at(-1)?.at <= endsAt) {
      const { at, action } = this.#events.pop();
      if (!action) continue;
      this.now = at;
      action();
      await microtasksDrained();
    }
    this.now = endsAt;
  }
}

/** One process's view of time: it may be wrong, stand still for a while, or end. */
export class ProcessClock {
  isDead = false;
  #frozenUntil = 0;
  #timeline;
  #skewMs;
  #bootedAt;

  constructor(timeline) {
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
  step(stepMs) {
    this.#skewMs += stepMs;
  }

  freeze(durationMs) {
    this.#frozenUntil = this.#timeline.now + durationMs;
  }

  after(delayMs, callback) {
    const fire = () => {
      const frozenMs = this.#frozenUntil - this.#timeline.now;
      if (frozenMs > 0) cancel = this.#timeline.after(frozenMs, fire);
      else if (!this.isDead) callback();
    };
    let cancel = this.#timeline.after(delayMs, fire);
    return () => cancel();
  }

  sleep(delayMs) {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  nextTurn() {
    return this.sleep(0);
  }
}
