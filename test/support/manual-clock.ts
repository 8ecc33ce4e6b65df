import { setImmediate as tick } from 'node:timers/promises';

export class ManualClock {
  time = 0;
  timers = new Set<{ at: number; callback: () => void }>();
  now = () => this.time;
  monotonic = () => this.time;

  after(delayMs, callback) {
    const timer = { at: this.time + delayMs, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  async advance(ms) {
    this.time += ms;
    for (const timer of [...this.timers])
      if (timer.at <= this.time && this.timers.delete(timer)) timer.callback();
    await tick();
  }
}
