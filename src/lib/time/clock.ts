export type CancelTimer = () => void;

/** This process's time. Times that nodes must agree on come from the database instead. */
export interface Clock {
  /** The wall clock, in epoch milliseconds. It may step either way, so it only stamps events. */
  now(): number;
  /** Milliseconds that never step, and are the same on every thread. Waits and time-outs go by these. */
  monotonic(): number;
  after(delayMs: number, callback: () => void): CancelTimer;
  /** Resolves after the input that is waiting now has been handled. */
  nextTurn(): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic() {
    const [seconds, nanoseconds] = process.hrtime();
    return seconds * 1000 + Math.floor(nanoseconds / 1e6);
  },
  nextTurn: () => new Promise((resolve) => setImmediate(resolve)),
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}

/** The result of `work`, or that of `whenLate` if it takes too long. The work itself goes on. */
export function within<T>(clock: Clock, limitMs: number, work: Promise<T>, whenLate: () => T): Promise<T> {
  return new Promise((resolve) => {
    const cancel = clock.after(limitMs, () => resolve(new Promise((answer) => answer(whenLate()))));
    const onEnd = (): void => {
      cancel();
      resolve(work);
    };
    work.then(onEnd, onEnd);
  });
}
