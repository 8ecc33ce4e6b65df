// Reads a page of a vendor's list of orders. No problem quotes the answer, which may hold card codes.
import type { ListAnswer, ListedRequest } from '../../../domain/orders/supplier.js';
import { roundToFen, wholeFen } from '../../../lib/input/amounts.js';
import { parseJsonOrUndefined } from '../../../lib/input/json.js';
import { timeReader } from '../../../lib/time/zoned-time.js';
import type { Response } from '../../http-client/outbound.js';
import { coversStatus, errorCodesAt, fieldsOf, holds, pathsIn } from './answers.js';
import { parseDocument, textAt, valueAt, type Format } from './documents.js';
import type { Conditions, ListDescription } from './schema.js';

const UNIX_SECONDS = /^\d{10}$/;
const COMPACT_TIME = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/;

export function readListPage(response: Response, call: ListDescription, format: Format): ListAnswer {
  const document = parseDocument(response.text, format);
  const fieldAt = fieldsOf(response, document);
  const matches = (when: Conditions): boolean => coversStatus(when, response) && holds(when, fieldAt);
  if (call.empty && matches(call.empty)) return { rows: [], ...(!call.paged && { pageCount: 1 }) };
  if (!matches(call.when))
    return { problem: [`HTTP ${response.httpStatus}`, ...errorCodesAt(pathsIn([call]), fieldAt)].join(' ') };

  const counts: { pageCount?: number; rowCount?: number } = call.paged ? {} : { pageCount: 1 };
  for (const name of ['pageCount', 'rowCount'] as const) {
    const path = call[name];
    if (path === undefined) continue;
    if (!/^\d+$/.test(fieldAt(path) ?? '')) return { problem: `there is no count at ${path}` };
    counts[name] = Number(fieldAt(path));
  }

  const isCountedEmpty = counts.pageCount === 0 || counts.rowCount === 0;
  const items =
    itemsOf(call.rows === '.' ? document : valueAt(document, call.rows)) ?? (isCountedEmpty && []);
  if (!items) return { problem: `there is no list at ${call.rows}` };
  const readTime = chinaTimeReader();
  const rows = items.map((item) => rowOf(item, call, readTime));
  const problem = rows.find((row) => typeof row === 'string');
  return problem === undefined ? { rows: rows as ListedRequest[], ...counts } : { problem };
}

/** A list may be JSON in a string. In XML, one row makes no list, and none an empty text. */
function itemsOf(value: unknown): unknown[] | undefined {
  if (value === '') return [];
  const list = typeof value === 'string' ? parseJsonOrUndefined(value) : value;
  return typeof list === 'object' && list !== null ? [list].flat() : undefined;
}

/** A text says what is wrong with the row. */
function rowOf(
  item: unknown,
  call: ListDescription,
  readTime: (text: string) => number | undefined,
): ListedRequest | string {
  const fieldAt = (path: string): string | undefined => textAt(item, path);
  const first = (paths: string[] = []): string | undefined => paths.map(fieldAt).find(Boolean);
  const supplierOrderId = first(call.supplierOrderId);
  // An order from the vendor's own web page has no id of ours, and was paid for all the same.
  const requestId = first([call.requestId]) ?? supplierOrderId;
  if (requestId === undefined) return `a row has no id at ${call.requestId}`;
  const at = call.time === undefined ? undefined : readTime(fieldAt(call.time) ?? '');
  if (call.time !== undefined && at === undefined) return `a row has no time at ${call.time}`;

  const result = call.results.find(({ when }) => holds(when, fieldAt))?.is ?? 'unknown';
  const costFen = roundToFen(first(call.costYuan)) ?? wholeFen(first(call.costFen));
  const lacksCost = result === 'charged' && costFen === undefined && (call.costYuan ?? call.costFen);
  return { requestId, status: lacksCost ? 'unknown' : result, costFen, supplierOrderId, at };
}

function chinaTimeReader(): (text: string) => number | undefined {
  const read = timeReader('Asia/Shanghai');
  return (text) => {
    if (UNIX_SECONDS.test(text)) return Number(text) * 1000;
    try {
      return read(text.replace(COMPACT_TIME, '$1-$2-$3 $4:$5:$6'), 'time');
    } catch {
      return undefined;
    }
  };
}
