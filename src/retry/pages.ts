/** Reads rows a page at a time, each page from the id at which the last one ended. */
export async function* pagesOf<Row extends { id: string }>(
  limit: number,
  read: (range: { afterId: string; limit: number }) => Promise<Row[]>,
): AsyncIterable<Row[]> {
  for (let afterId: string | undefined = ''; afterId !== undefined;) {
    const page: Row[] = await read({ afterId, limit });
    afterId = page.length === limit ? page.at(-1)?.id : undefined;
    yield page;
  }
}
