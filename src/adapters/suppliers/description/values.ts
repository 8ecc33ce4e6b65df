// What a template may name.
import { randomBytes } from 'node:crypto';
import type { ChargeRequest } from '../../../domain/orders/supplier.js';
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

export function valueNames({ secret, secrets }: Description, hasOrder: boolean): string[] {
  const ofOrder = hasOrder ? [...OF_ORDER.keys(), 'data.NAME'] : [];
  return [...ofOrder, ...OF_MOMENT.keys(), ...(secret ? ['secret'] : []), ...Object.keys(secrets)];
}

export function secretNamed({ secret, secrets }: Description, name: string): string | undefined {
  return name === 'secret' ? secret?.[0] : Object.hasOwn(secrets, name) ? secrets[name] : undefined;
}

/** For one request: a time or a nonce is the same wherever it stands. */
export function valuesFor(
  description: Description,
  order: ChargeRequest | undefined,
): (name: string) => string {
  const now = Date.now();
  const known = new Map<string, string>();
  return (name) => {
    const value =
      known.get(name) ?? secretNamed(description, name) ?? OF_MOMENT.get(name)?.(now) ?? ofOrder(name, order);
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
