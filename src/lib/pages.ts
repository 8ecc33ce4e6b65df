/** Reads rows a page at a time, each page from where the last one ended, until one is short. */
export async function* pagesOf<Row>(
  limit: number,
  read: (last: Row | undefined) => Promise<Row[]>,
): AsyncIterable<Row[]> {
  for (let page = await read(undefined); page.length > 0; page = await read(page.at(-1))) {
    yield page;
    if (page.length < limit) return;
  }
}

export function* chunksOf<Item>(items: Item[], size: number): Iterable<Item[]> {
  for (let first = 0; first < items.length; first += size) yield items.slice(first, first + size);
}

/** Asks for the next page while the caller works on this one. */
export async function* readAhead<Page>(pages: AsyncIterable<Page>): AsyncIterable<Page> {
  const iterator = pages[Symbol.asyncIterator]();
  for (let current = await iterator.next(); !current.done;) {
    const next = iterator.next();
    // The caller may leave without it.
    next.catch(() => undefined);
    yield current.value;
    current = await next;
  }
}
