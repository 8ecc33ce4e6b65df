/** More would take a busy service's connections, and gain little. */
const AT_ONCE = 2;

/**
 * Gives the results in order, while the work on the next page is already under way.
 * However it ends, none of that work is still running.
 */
export async function* overlapping<Page, Result>(
  pages: AsyncIterable<Page>,
  work: (page: Page) => Promise<Result>,
): AsyncIterable<Result> {
  const running: Promise<Result>[] = [];
  try {
    for await (const page of pages) {
      const oldest = running.length < AT_ONCE ? [] : await Promise.all(running.splice(0, 1));
      const result = work(page);
      // Its failure is thrown in its turn.
      result.catch(() => undefined);
      running.push(result);
      yield* oldest;
    }
    for (const result of running) yield await result;
  } finally {
    await Promise.allSettled(running);
  }
}

/** For work whose results do not matter. */
export async function finished(steps: AsyncIterable<unknown>): Promise<void> {
  for (const iterator = steps[Symbol.asyncIterator](); !(await iterator.next()).done;);
}
