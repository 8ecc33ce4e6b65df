import { InputError } from '../../lib/reasons/errors.js';
import { formatTime } from '../../lib/time/zoned-time.js';

/** The most that a search reads for a field with no index. Every order or message would pay for one. */
export const MAX_ROWS_SEARCHED = 100_000;
const MINUTE_MS = 60_000;

/** A full page from within the reach is the right answer. A short one would pass for all that there is, so it is refused. */
export async function searchWithin<Row>(
  { reach, limit, zone }: { reach: number | undefined; limit: number; zone: string },
  search: (from: number | undefined) => Promise<Row[]>,
): Promise<Row[]> {
  const rows = await search(reach);
  if (reach === undefined || rows.length === limit) return rows;
  const since = formatTime(reach + MINUTE_MS, zone, 'YYYY-MM-DD HH:mm');
  throw new InputError({ code: 'search-too-wide', rows: MAX_ROWS_SEARCHED, since });
}
