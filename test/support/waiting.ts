import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats an assertion about other processes or threads until it holds. */
export async function eventually<T>(check: () => T | Promise<T>, withinMs = 30_000) {
  const giveUpAt = Date.now() + withinMs;
  for (let pauseMs = 25; ; pauseMs = Math.min(1.2 * pauseMs, 150)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
      await sleep(pauseMs);
    }
  }
}

/** Something that the test decides the moment of. */
export function latch() {
  let open;
  const opened = new Promise<undefined>((resolve) => (open = () => resolve(undefined)));
  return { open, opened };
}

export function times<T>(count: number, make: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => make(index));
}
