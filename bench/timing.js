/** In milliseconds, of each of so many runs in a row. */
export async function timesOf(runs, work) {
  const times = [];
  while (times.length < runs) {
    const startedAt = performance.now();
    await work();
    times.push(performance.now() - startedAt);
  }
  return times;
}
