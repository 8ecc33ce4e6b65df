// Format 1 stored reasons as English sentences. This is the only code that reads one.
// It reads them by the catalogue's English. A test holds format 1's own sentences, and fails if one of those is reworded.
import { chunksOf } from '../../../lib/pages.js';
import { ACTIONS } from '../../../lib/reasons/changes.js';
import { CLAUSES, DISCREPANCIES } from '../../../lib/reasons/discrepancies.js';
import { FAILURES, PARKED } from '../../../lib/reasons/endings.js';
import { PLACEHOLDER, reasonKey, type Reason } from '../../../lib/reasons/reason.js';
import type { Session } from '../sql/session.js';
import type { Tables } from '../sql/tables.js';

const ROWS_PER_SCAN = 5000;
const ROWS_PER_TRIP = 500;
const CLAUSE_TEXTS = Object.values(CLAUSES).map((text) => patternOf(text, (any) => any));

type Json = Record<string, unknown>;

/** Each step leaves alone what is converted already, so an interrupted upgrade can be run again. */
export async function convertReasons(session: Session): Promise<void> {
  const parked = reader({ ...PARKED, ...FAILURES });
  const action = reader(ACTIONS);
  const discrepancy = reader(DISCREPANCIES);

  await rewrite(session, 'budan_retry_records', 'id', "parked_reason not like '{%'", (row) => ({
    parked_reason: reasonKey(parked(String(row.parked_reason))),
  }));
  await rewrite(session, 'budan_orders', 'id', `progress like '%"hold":"%'`, (row) =>
    revised(row, 'progress', ({ hold }) => (typeof hold === 'string' ? { hold: parked(hold) } : {})),
  );
  await rewrite(
    session,
    'budan_history',
    'position',
    "event in ('operator', 'parked', 'failed', 'discrepancy')",
    (row) =>
      revised(row, 'details', (details) =>
        typeof details.action === 'string'
          ? { action: action(details.action) }
          : asCause(details, row.event === 'discrepancy' ? discrepancy : parked),
      ),
  );
  await rewrite(session, 'budan_discrepancies', 'id', '1 = 1', (row) =>
    revised(row, 'details', (details) => asCause(details, discrepancy)),
  );
  await rewrite(session, 'budan_alerts', 'id', "id = 'webhook'", (row) =>
    revised(row, 'told', (told) => {
      for (const alert of Object.values(told) as Json[])
        alert.cause ??= { code: 'verbatim', text: alert.text };
      return told;
    }),
  );
}

/** A sentence that is not known is kept as it is. */
function reader(texts: Record<string, string>): (sentence: string) => Reason {
  const patterns = Object.entries(texts).map(([code, text]) => ({
    code,
    pattern: new RegExp(`^${patternOf(text, (any, name) => `(?<${name}>${any})`)}$`, 's'),
    placeholders: [...text.matchAll(PLACEHOLDER)],
  }));
  return (sentence) => {
    for (const { code, pattern, placeholders } of patterns) {
      const match = pattern.exec(sentence);
      if (!match) continue;
      const parameters = placeholders.map(([, name = '', format]) => [
        name,
        valueOf(match.groups?.[name] ?? '', format),
      ]);
      return { code, ...Object.fromEntries(parameters) } as Reason;
    }
    return { code: 'verbatim', text: sentence };
  };
}

function patternOf(text: string, group: (any: string, name: string) => string): string {
  const escaped = text.replace(/[.*+?^$()|[\]\\]/g, '\\$&');
  return escaped.replace(PLACEHOLDER, (_, name: string, format?: string) =>
    group(format === 'reason' ? CLAUSE_TEXTS.join('|') : '.*', name),
  );
}

function valueOf(text: string, format: string | undefined): unknown {
  if (format === 'reason') return reader(CLAUSES)(text);
  return format === 'yuan'
    ? Math.round(100 * Number(text.slice(1)))
    : format === 'count'
      ? Number(text)
      : text;
}

function asCause({ message }: Json, read: (sentence: string) => Reason): Json {
  return typeof message === 'string' ? { message: undefined, cause: read(message) } : {};
}

/** A row that is not JSON stays as it is, and stops no upgrade. */
function revised(row: Json, column: string, change: (value: Json) => Json): Json {
  try {
    const value = JSON.parse(String(row[column])) as Json;
    return { [column]: JSON.stringify({ ...value, ...change(value) }) };
  } catch {
    return { [column]: row[column] };
  }
}

/** A range of keys at a time, so that no statement comes near its time-out. */
async function rewrite(
  session: Session,
  table: keyof Tables,
  key: string,
  condition: string,
  convert: (row: Json) => Json,
): Promise<void> {
  for (let after: unknown = key === 'id' ? '' : 0; ;) {
    const keys = `select ${key} from ${table} where ${key} > ? order by ${key} limit ${ROWS_PER_SCAN}`;
    const [{ last }] = (await session.execute(`select max(${key}) as last from (${keys}) as scanned`, [
      after,
    ])) as [Json];
    if (last === null) return;
    const rows = await session.execute(
      `select * from ${table} where ${key} > ? and ${key} <= ? and ${condition}`,
      [after, last],
    );
    for (const chunk of chunksOf(rows as Json[], ROWS_PER_TRIP)) {
      const changes = chunk.map(convert);
      const converted = chunk.map((row, place) => ({ ...row, ...changes[place] }));
      session.defer(
        session.dialect.insert(table, converted as never[], Object.keys(changes[0] ?? {}) as never[]),
      );
      await session.execute('select 1');
    }
    after = last;
  }
}
