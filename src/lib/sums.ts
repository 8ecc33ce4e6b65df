export function sumOf<Item>(items: Item[], figureOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + figureOf(item), 0);
}

/** The sum of each of these figures. */
export function sumsOf<Name extends string>(
  items: NoInfer<Record<Name, number>>[],
  names: readonly Name[],
): Record<Name, number> {
  const sums = names.map((name) => [name, sumOf(items, (item) => item[name])]);
  return Object.fromEntries(sums) as Record<Name, number>;
}

/** In the order of their keys. `Map.groupBy` needs Node 21. */
export function groupsOf<Item>(items: Item[], keyOf: (item: Item) => unknown[]): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}
