export function percentile(values, share) {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
}

export const median = (values) => percentile(values, 0.5);

export function rounded(value) {
  return value.toLocaleString(
    'en',
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** The median, then the lowest and the highest. */
export function spread(values) {
  return `${rounded(median(values))} (${rounded(Math.min(...values))}–${rounded(Math.max(...values))})`;
}

/** Of the medians, against the quickest of the `results` whose name begins with `peer`. */
export function ratioToBest(rates, results, peer) {
  const peers = results.filter(({ name }) => name.startsWith(peer));
  const best = Math.max(...peers.map(({ perSecond }) => median(perSecond)));
  return best > 0 ? rounded(median(rates) / best) : '';
}

export function printTable(title, heading, rows) {
  const lines = [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}
