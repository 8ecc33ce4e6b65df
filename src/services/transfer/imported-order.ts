import { platformTypeOf } from '../../adapters/platforms/platform-types.js';
import { isBlank, readFen, wordKey } from '../../adapters/sheets/cells.js';
import { readId, readName } from '../../adapters/sheets/ids.js';
import type { Layout, Row } from '../../adapters/sheets/read-sheet.js';
import { accountUnder, quantity as quantitySchema, termsOf } from '../../domain/orders/admission.js';
import { STATUS_NAMES, statusTerms } from '../../domain/orders/filter.js';
import {
  freshProgress,
  PREVIOUS_SYSTEM,
  type Order,
  type SupplierRequest,
  type Terms,
} from '../../domain/orders/order.js';
import { newRequestId } from '../../domain/orders/request-id.js';
import type { NamedProduct, OrderRules } from '../../domain/orders/rules.js';
import { OrderStatus, stateOf } from '../../domain/orders/status.js';
import { statusOfChineseWord } from '../../domain/orders/status-words.js';
import type { StepContext } from '../../engine/records/lifecycle.js';
import { newId } from '../../lib/ids.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import { InputError } from '../../lib/reasons/errors.js';
import { timeReader } from '../../lib/time/zoned-time.js';
import type { Setup } from '../operations/context.js';

const HEADERS = {
  outOrderId: [
    'outOrderId',
    '平台订单号',
    '外部订单号',
    'outOrderNo',
    '订单号',
    '订单编号',
    'order no',
    'order number',
    'order id',
  ],
  status: ['status', '状态', '订单状态'],
  platform: ['platform', '平台'],
  product: ['product', '商品', '商品编码'],
  account: ['account', '账号', '充值账号', '手机号', '充值号码', 'mobile', 'phone'],
  quantity: ['quantity', '数量'],
  receivedAt: ['receivedAt', '下单时间', '创建时间', 'created at', 'create time'],
  priceYuan: ['priceYuan', '售价', 'price'],
  supplier: ['supplier', '供应商'],
  costYuan: ['costYuan', '成本', 'cost'],
};
export type ImportField = keyof typeof HEADERS;
export const IMPORT_LAYOUT: Layout<ImportField> = {
  headers: HEADERS,
  required: ['outOrderId', 'status'],
  amounts: ['priceYuan', 'costYuan'],
  advice: { code: 'rename-column' },
};

/** What the previous system says of one order. */
export interface OldOrder extends Pick<
  Order,
  'platform' | 'outOrderId' | 'account' | 'quantity' | 'priceFen' | 'status'
> {
  product: string;
  receivedAt?: number;
  supplier?: string;
  costFen?: number;
  hasTimeLimit?: true;
}

/** Reads rows. `givenPlatform` is for a file that has no such column. */
export function oldOrderReader(
  { config, rules }: Setup,
  givenPlatform: string | undefined,
  yearFirst: (time: string) => string,
): (row: Row<ImportField>) => OldOrder {
  const readTime = timeReader(config.timezone);
  const suppliers = new Map([...config.suppliers.keys()].map((name) => [wordKey(name), name]));
  const readSupplier = (text: string, name: string): string =>
    config.suppliers.has(text) ? text : (suppliers.get(wordKey(text)) ?? readName(text, name).slice(0, 64));
  const statuses = new Map<string, OrderStatus>();
  return ({ values, units }) => {
    const given = <Value>(
      field: ImportField,
      read: (text: string, name: string) => Value,
    ): Value | undefined => {
      const text = values[field] ?? '';
      return isBlank(text) ? undefined : read(text, field);
    };
    const amount = (field: ImportField): number | undefined =>
      given(field, (text) => readFen(text, field, units[field]));
    const word = values.status ?? '';
    if (!statuses.has(word)) statuses.set(word, readStatus(word));
    const platform = platformOf(given('platform', readName), givenPlatform, rules);
    const isConfigured = productOf({ platform, product: values.product ?? '' }, rules) !== undefined;
    const settings = config.platforms.get(platform);
    const order: OldOrder = {
      platform,
      outOrderId: readId(values.outOrderId ?? '', 'the order number'),
      status: statuses.get(word) ?? OrderStatus.CHARGING,
      product: given('product', isConfigured ? readName : readId) ?? '',
      account: given('account', readId) ?? '',
      quantity: given('quantity', readQuantity) ?? 1,
      priceFen: amount('priceYuan') ?? null,
      receivedAt: given('receivedAt', (text, name) => readTime(yearFirst(text), name)),
      supplier: given('supplier', readSupplier),
      costFen: amount('costYuan'),
      hasTimeLimit: (settings && platformTypeOf(settings).setsTimeLimits?.(settings)) || undefined,
    };
    // In any other system, a bare number may mean anything.
    if (/^\d$/.test(word.normalize('NFKC')) && !settings?.type.startsWith('jd-'))
      throw new InputError({ code: 'import-jd-status', word, platform });
    if ((order.receivedAt ?? 0) > Date.now())
      throw new InputError({ code: 'import-future', text: String(values.receivedAt) });
    if (!order.status.endsWith('_NOTIFIED')) refuseIfUnworkable(order, rules);
    return order;
  };
}

export function importedOrder(
  old: OldOrder,
  rules: OrderRules,
  { now, steadyNow, trust, random }: StepContext,
): Order {
  const { platform, outOrderId, quantity, priceFen, receivedAt = now } = old;
  const product = productOf(old, rules);
  const id = newId(receivedAt, random);
  const terms: Terms = {
    ...termsOf(product, product?.code ?? old.product, { account: old.account }, rules),
    // An old order is not refunded behind the back of whoever imported it.
    whenExhausted: 'park',
    isImported: true,
    isUndated: old.receivedAt === undefined || undefined,
    isTimeLimitUnknown: old.hasTimeLimit,
  };
  // Its platform cannot be told before a person has given it its cards.
  const awaitsCards = terms.deliversCards === true && old.status === OrderStatus.CHARGED;
  const status = awaitsCards ? OrderStatus.CHARGING : old.status;
  const state = stateOf(status);
  const supplier =
    status === OrderStatus.CHARGING ? PREVIOUS_SYSTEM : state === 'succeeded' ? old.supplier : undefined;
  const hasSoldCards = terms.deliversCards === true && state === 'succeeded';
  // It may have been sent up to the moment of the import, under an id that we do not have.
  const request: SupplierRequest | undefined =
    supplier === undefined && old.costFen === undefined && !hasSoldCards
      ? undefined
      : {
          supplier: supplier ?? PREVIOUS_SYSTEM,
          code: old.product,
          id: newRequestId(id, random),
          identity: PREVIOUS_SYSTEM,
          step: 'query',
          sentAt: receivedAt,
          lastSentBy: steadyNow,
          queries: 0,
          costFen: old.costFen,
        };
  const progress = {
    ...freshProgress(receivedAt + steadyNow - now, terms),
    epoch: trust.epoch,
    request: status === OrderStatus.RECEIVED ? undefined : request,
    listedAs: awaitsCards ? ('succeeded' as const) : undefined,
    settledAt: state === 'processing' ? undefined : receivedAt,
  };
  const account = accountUnder(terms, old.account);
  return {
    id,
    platform,
    outOrderId,
    product: product?.name ?? old.product,
    account,
    quantity,
    priceFen,
    receivedAt,
    traceId: traceIdFrom(undefined),
    terms,
    status,
    progress,
  };
}

/** JD's codes do not count, since a digit under the statuses may as well be a total. */
export function isStatusName(word: string): boolean {
  return (
    statusOfChineseWord(word) !== undefined || (/^[a-z]/i.test(word) && statusTerms.safeParse(word).success)
  );
}

/** A code that leaves it open whether the order was charged makes it `CHARGING`. */
function readStatus(word: string): OrderStatus {
  if (word === '') throw new InputError({ code: 'import-blank-status' });
  const terms = statusTerms.safeParse(statusOfChineseWord(word) ?? word.normalize('NFKC')).data;
  if (!terms)
    throw new InputError({ code: 'import-bad-status', names: STATUS_NAMES, word: word.slice(0, 40) });
  const [only, other] = terms;
  return only === undefined || only === 'CALLBACK_FAILED' || other !== undefined
    ? OrderStatus.CHARGING
    : only;
}

function readQuantity(text: string): number {
  const quantity = text === '0' ? 0 : quantitySchema.safeParse(text).data;
  if (quantity === undefined) throw new InputError({ code: 'import-bad-quantity' });
  return quantity;
}

function platformOf(inFile: string | undefined, given: string | undefined, { config }: OrderRules): string {
  const platform = inFile ?? given;
  if (platform === undefined) throw new InputError({ code: 'import-no-platform' });
  if (given !== undefined && platform !== given)
    throw new InputError({ code: 'import-other-platform', platform, given });
  if (!config.platforms.has(platform)) throw new InputError({ code: 'import-unknown-platform', platform });
  return platform;
}

function refuseIfUnworkable(order: OldOrder, rules: OrderRules): void {
  const product = productOf(order, rules);
  if ((order.account === '' && !product?.deliversCards) || order.product === '' || order.quantity === 0)
    throw new InputError({ code: 'import-incomplete' });
  if (stateOf(order.status) === 'processing' && !product)
    throw new InputError({ code: 'import-unknown-product', product: order.product });
}

/** By the platform's code, or by our name. */
function productOf(
  { platform, product: written }: Pick<OldOrder, 'platform' | 'product'>,
  rules: OrderRules,
): (NamedProduct & { code: string }) | undefined {
  const code = rules.findProduct(platform, written)
    ? written
    : rules.config.products.get(written)?.platformCodes.get(platform)?.[0];
  const product = code === undefined ? undefined : rules.findProduct(platform, code);
  return product && { code: code ?? written, ...product };
}
