// Whether a new statement looks too much like a slip to be taken unasked.
import type { Store } from '../../adapters/store/store.js';
import { doubtAboutFile, type Likeness } from '../../domain/statements/replacement.js';
import { countedOf, type Statement } from '../../domain/statements/statement.js';
import { DAY_MS } from '../../lib/duration.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { spanOfDays } from '../../lib/time/zoned-time.js';
import { bookingsOf } from './bookings.js';

interface Setting {
  store: Store;
  replaced: Statement[];
  /** Of the new statement's references. */
  sample: string[];
  timezone: string;
}

export async function doubtAboutStatement(
  statement: Statement,
  setting: Setting,
): Promise<Reason | undefined> {
  const requests = statement.origin?.isFetched ? await chargesNoLongerListed(statement, setting) : 0;
  if (requests > 0)
    return { code: 'statement-doubtful', findings: { code: 'fetch-lacks-requests', requests } };
  return doubtAboutFile(statement, setting.replaced, await likenessOf(statement, setting));
}

/** A supplier may keep only its latest orders, so a later list may hold less of the day. */
async function chargesNoLongerListed({ id }: Statement, { store, replaced }: Setting): Promise<number> {
  let count = 0;
  for (const earlier of replaced.filter(({ origin }) => origin?.isFetched))
    for await (const lacking of store.statementLines.references(earlier.id, id)) {
      const lines = await store.statementLines.of(lacking, countedOf([earlier]));
      count += [...lines.values()].flat().filter(({ meaning }) => meaning === 'charged').length;
    }
  return count;
}

async function likenessOf(
  statement: Statement,
  { store, replaced, sample, timezone }: Setting,
): Promise<Likeness> {
  const references = [...new Set(sample)];
  const { from, until } = spanOfDays(statement.firstDay, statement.lastDay, timezone);
  const listed = await store.statementLines.of(references, countedOf(replaced));
  const bookings = await bookingsOf(store, statement.party, references);
  const known = bookings.filter(
    ({ reference, at = -1 }) => listed.has(reference) || (from <= at && at <= until),
  );
  const later = bookings.filter(({ at = -1 }) => at > until + DAY_MS);
  const foreign = bookings.filter(({ isForeign }) => isForeign);
  return { sampled: references.length, known: known.length, foreign: foreign.length, later: later.length };
}
