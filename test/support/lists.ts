import { expect } from '@jest/globals';
import { pagesOf } from '#src/lib/pages.js';

const PAGE_SIZE = 7;
const PAGES = 3;

/** Every filter that takes one choice from each list. */
export function combinations(...lists) {
  return lists.reduce((filters, choices) =>
    filters.flatMap((filter) => choices.map((more) => ({ ...filter, ...more }))),
  );
}

/** The ids of the rows that match, newest first. `meanings` has a test for each field of a filter. */
export function idsMatching(rows, meanings, filter) {
  return rows
    .filter((row) => Object.entries(filter).every(([name, value]) => meanings[name](row, value)))
    .map(({ id }) => id)
    .sort()
    .reverse();
}

export async function expectFirstPages(search, filter, expectedIds) {
  const found = [];
  for await (const page of pagesOf(PAGE_SIZE, (last) => search.list(filter, PAGE_SIZE, last?.id))) {
    if (found.push(...page.map(({ id }) => id)) === PAGES * PAGE_SIZE) break;
  }
  expect({ filter, found }).toEqual({ filter, found: expectedIds.slice(0, PAGES * PAGE_SIZE) });
}
