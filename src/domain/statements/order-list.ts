// Makes a day's statement of the pages in which a supplier lists our requests.
import { ExpectedError } from '../../lib/reasons/errors.js';
import type { DaySpan } from '../../lib/time/zoned-time.js';
import type { ListedRequest, ListPage, ListQuery } from '../orders/supplier.js';
import type { StatementLine } from './listing.js';

export const MAX_LIST_PAGES = 3000;

/** Throws as soon as the pages show that the day cannot be had whole. */
export class OrderList {
  hasPending = false;
  private page = 1;
  private offset = 0;
  private lineCount = 0;
  private isComplete = false;
  /** A vendor may keep only its latest orders, and a day before those is not an empty one. */
  private reachesDay = false;
  /** New orders shift the pages, so a row may come twice. */
  private readonly seen = new Set<string>();
  private readonly standingIds = new Set<string>();
  /** Kept to the end: beside another row of its id, one is another order of the supplier's, and takes nothing back. */
  private readonly failed: StatementLine[] = [];
  private lastAt: number | undefined;
  private order: 'unproved' | 'newest-first' | 'other' = 'unproved';

  constructor(
    private readonly day: string,
    private readonly span: DaySpan,
  ) {}

  /** What to ask for next, if anything. */
  get query(): ListQuery | undefined {
    const { day, span, page, offset } = this;
    return this.isComplete ? undefined : { day, from: span.from, until: span.until, page, offset };
  }

  /** Takes the answer to `query`, and gives its lines of the day. */
  add({ rows, pageCount, rowCount }: ListPage): StatementLine[] {
    const fresh = rows.filter((row) => !this.seen.has(keyOf(row)));
    if (rows.length > 0 && fresh.length === 0) throw new ExpectedError({ code: 'list-repeats' });
    for (const row of fresh) this.note(row);
    const lines = fresh.filter((row) => this.isOfDay(row)).map((row) => this.lineOf(row));

    this.offset += rows.length;
    const isCounted = pageCount !== undefined || rowCount !== undefined;
    const hasMore = this.page < (pageCount ?? 0) || this.offset < (rowCount ?? 0);
    if (hasMore && rows.length === 0) throw new ExpectedError({ code: 'list-breaks-off' });
    const isPastDay =
      this.order === 'newest-first' && rows.every(({ at }) => (at ?? Infinity) < this.span.from);
    this.isComplete = rows.length === 0 || isPastDay || (isCounted && !hasMore);

    if (this.isComplete && !this.reachesDay) throw new ExpectedError({ code: 'list-lacks-day' });
    if (!this.isComplete && ++this.page > MAX_LIST_PAGES)
      throw new ExpectedError({ code: 'list-too-long', pages: MAX_LIST_PAGES });
    for (const { requestId, meaning } of lines) if (meaning !== 'failed') this.standingIds.add(requestId);
    this.failed.push(...lines.filter(({ meaning }) => meaning === 'failed'));
    const failed = this.isComplete
      ? this.failed.filter(({ requestId }) => !this.standingIds.has(requestId))
      : [];
    return [...lines.filter(({ meaning }) => meaning !== 'failed'), ...failed];
  }

  private note(row: ListedRequest): void {
    this.seen.add(keyOf(row));
    const { at } = row;
    if (at === undefined || at > (this.lastAt ?? at)) this.order = 'other';
    else if (this.order === 'unproved' && at < (this.lastAt ?? at)) this.order = 'newest-first';
    this.lastAt = at;
    this.reachesDay ||= (at ?? 0) <= this.span.until;
  }

  private isOfDay({ at }: ListedRequest): boolean {
    return at === undefined || (at >= this.span.from && at <= this.span.until);
  }

  private lineOf({ requestId, status, costFen }: ListedRequest): StatementLine {
    if (status === 'unknown') throw new ExpectedError({ code: 'list-row-unclear', requestId });
    this.hasPending ||= status === 'pending';
    const amountFen = status === 'charged' ? (costFen ?? null) : null;
    return { requestId, number: ++this.lineCount, meaning: status, amountFen };
  }
}

/** Its result is left out, since that may change between two pages. */
function keyOf({ requestId, supplierOrderId, at }: ListedRequest): string {
  return JSON.stringify([requestId, supplierOrderId, at]);
}
