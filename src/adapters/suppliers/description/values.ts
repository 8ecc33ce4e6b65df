// What a template may name.
import { randomBytes } from 'node:crypto';
import type { ChargeRequest, ListQuery } from '../../../domain/orders/supplier.js';
import { formatYuan } from '../../../lib/money.js';
import { formatChinaTime } from '../../../lib/time/zoned-time.js';
import { UnsendableError } from './unsendable.js';
import { textAt } from './documents.js';
import type { Description } from './schema.js';

const DATA = /^data\.(.+?)(\?)?$/;

const OF_ORDER = new Map<string, (order: ChargeRequest) => string | number | undefined>([
  ['requestId', ({ requestId }) => requestId],
  ['account', ({ account }) => account],
  ['product', ({ product }) => product],
  ['quantity', ({ quantity }) => quantity],
  ['platform', ({ platform }) => platform],
  ['outOrderId', ({ outOrderId }) => outOrderId],
  ['faceValueFen', ({ faceValueFen }) => faceValueFen],
  ['faceValueYuan', ({ faceValueFen }) => faceValueFen && faceValueFen / 100],
  ['maxCostYuan', ({ maxCostFen }) => (maxCostFen === undefined ? '' : formatYuan(maxCostFen))],
]);

const OF_MOMENT = new Map<string, (now: number) => string | number>([
  ['timestamp', (now) => Math.floor(now / 1000)],
  ['timestampMs', (now) => now],
  ['dateTime', (now) => formatChinaTime(now, 'YYYY-MM-DD HH:mm:ss')],
  ['compactTime', (now) => formatChinaTime(now, 'YYYYMMDDHHmmss')],
  ['nonce', () => randomBytes(8).toString('hex')],
]);

const OF_DAY = new Map<string, (query: ListQuery) => string | number>([
  ['day', ({ day }) => day],
  ['compactDay', ({ day }) => day.replaceAll('-', '')],
  // Each way to write a moment, as in `from.dateTime`.
  ...[...OF_MOMENT]
    .filter(([name]) => name !== 'nonce')
    .flatMap(([name, write]) =>
      (['from', 'until'] as const).map(
        (end) => [`${end}.${name}`, (query: ListQuery) => write(query[end])] as const,
      ),
    ),
]);

const OF_PAGE = new Map<string, (query: ListQuery) => number>([
  ['page', ({ page }) => page],
  ['pageIndex', ({ page }) => page - 1],
  ['offset', ({ offset }) => offset],
]);

/** What a call is about, which gives it values of its own. A balance has none. */
export interface Topic {
  order?: ChargeRequest;
  page?: ListQuery;
}

export function isOfDay(name: string): boolean {
  return OF_DAY.has(name);
}

export function isOfPage(name: string): boolean {
  return OF_PAGE.has(name);
}

export function isOfOrder(name: string): boolean {
  return OF_ORDER.has(name) || DATA.test(name);
}

/** `role.id` in `{data.role.id?}`. */
export function dataPathIn(name: string): string | undefined {
  return DATA.exec(name)?.[1];
}

export function isOfMoment(name: string): boolean {
  return OF_MOMENT.has(name);
}

export function valueNames({ secret, secrets }: Description, topic?: keyof Topic): string[] {
  const own = { order: [...OF_ORDER.keys(), 'data.NAME'], page: [...OF_PAGE.keys(), ...OF_DAY.keys()] };
  return [
    ...(topic ? own[topic] : []),
    ...OF_MOMENT.keys(),
    ...(secret ? ['secret'] : []),
    ...Object.keys(secrets),
  ];
}

export function secretNamed({ secret, secrets }: Description, name: string): string | undefined {
  return name === 'secret' ? secret?.[0] : Object.hasOwn(secrets, name) ? secrets[name] : undefined;
}

/** For one request: a time or a nonce is the same wherever it stands. */
export function valuesFor(description: Description, { order, page }: Topic): (name: string) => string {
  const now = Date.now();
  const known = new Map<string, string>();
  return (name) => {
    const value =
      known.get(name) ??
      secretNamed(description, name) ??
      OF_MOMENT.get(name)?.(now) ??
      (page ? (OF_PAGE.get(name) ?? OF_DAY.get(name))?.(page) : ofOrder(name, order));
    if (value === undefined) throw new UnsendableError(`the order has no ${name}`);
    known.set(name, String(value));
    return String(value);
  };
}

function ofOrder(name: string, order: ChargeRequest | undefined): string | number | undefined {
  const [, path, isOptional] = DATA.exec(name) ?? [];
  if (path !== undefined) return textAt(order?.data, path) ?? (isOptional && '');
  return order && OF_ORDER.get(name)?.(order);
}
