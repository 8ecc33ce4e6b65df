// An order in Douyin's words: as it arrives, and as its state is told.
import { z } from 'zod';
import { quantity, type IncomingOrder } from '../../domain/orders/admission.js';
import type { Refusal } from '../../domain/orders/order.js';
import { orderData } from '../../domain/orders/order-data.js';
import type { Failure } from '../../domain/orders/platform.js';
import type { OrderState } from '../../domain/orders/status.js';
import { identifier, numberAsText, requiredOr, wholeNumber } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';
import { MAX_FEN } from '../../lib/money.js';
import { InputError } from '../../lib/reasons/errors.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { timeBound } from '../../lib/time/zoned-time.js';

const MAX_LIMIT_SECONDS = 365 * 86_400;
const COMPACT_TIME = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/;
const EXPECTED_TIME = 'must be a time written as yyyyMMddHHmmss';
const MASK = /[*＊]/;

const STATUSES: Record<OrderState, string> = {
  processing: 'IN_PROCESS',
  succeeded: 'SUCCESS',
  failed: 'FAILED',
};
/** The only one that is known. */
const ERROR_CODE = '2001';
/** Douyin shows the buyer its own words for these. */
const BUYERS_REASONS: Partial<Record<Failure | Refusal, string>> = {
  'account-declined': '10001',
  'retries-spent': '10002',
};
const OTHER_REASON = '10098';

/** Douyin may send a field that it has no value for as null, or as empty. */
function orBlank<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (value === null || value === '' ? undefined : value), schema);
}

const chinaTime = z
  .preprocess(numberAsText, z.string(EXPECTED_TIME).regex(COMPACT_TIME, EXPECTED_TIME))
  .transform(
    (text) => timeBound('UTC', 'start').safeParse(text.replace(COMPACT_TIME, '$1-$2-$3T$4:$5:$6+08:00')).data,
  )
  .pipe(z.number(EXPECTED_TIME));

const accountEntry = z.object({
  account_type: orBlank(identifier.optional()),
  account_name: orBlank(identifier.optional()),
  account_val: orBlank(identifier.optional()),
  encrypt_account_val: orBlank(z.string().optional()),
});
type AccountEntry = z.output<typeof accountEntry>;

const orderFields = z.object({
  code: orBlank(identifier.optional()),
  sku_id: orBlank(identifier.optional()),
  buy_num: orBlank(quantity),
  pay_amount: orBlank(wholeNumber(0, MAX_FEN).optional()),
  time_start: orBlank(chinaTime.optional()),
  time_limit: orBlank(wholeNumber(0, MAX_LIMIT_SECONDS).optional()),
  account_list: z.array(accountEntry, requiredOr('must be a list')),
});

export function readDouyinOrder(json: unknown): Omit<IncomingOrder, 'outOrderId'> {
  const fields = validate(orderFields, json, 'the order');
  const [first, ...further] = fields.account_list;
  const account = first?.account_val;
  if (account === undefined || MASK.test(account))
    throw new InputError('account_val is empty or masked, and budan cannot decrypt accounts');
  return {
    productCode: validate(identifier, fields.code ?? fields.sku_id, 'code'),
    account,
    quantity: fields.buy_num,
    paidFen: fields.pay_amount,
    data: further.length > 0 ? validate(orderData, byKind(further), 'account_list') : undefined,
    timeLimit: fields.time_limit
      ? { startsAt: fields.time_start ?? Date.now(), lengthMs: fields.time_limit * 1000 }
      : undefined,
  };
}

/** What an answer and a callback both say of an order. */
export function statusFields(state: OrderState, failure?: Failure | Refusal): Record<string, string> {
  const status = { seller_order_status: STATUSES[state] };
  if (state !== 'failed') return status;
  return {
    ...status,
    err_code: ERROR_CODE,
    err_desc: failure ? describeReason({ code: failure }, 'zh') : '充值失败',
    topup_failure_reason_code: (failure && BUYERS_REASONS[failure]) ?? OTHER_REASON,
  };
}

/** A zone that is lost on the way would have the wrong player charged, so each must be readable and have a name of its own. */
function byKind(entries: AccountEntry[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const { account_type, account_name, account_val: value, encrypt_account_val } of entries) {
    if (encrypt_account_val !== undefined && (value === undefined || MASK.test(value)))
      throw new InputError('an entry of account_list came only encrypted, and budan cannot decrypt it');
    if (value === undefined) continue;
    const kind = [account_type, account_name].find((name) => name !== undefined && !values.has(name));
    if (kind === undefined)
      throw new InputError('an entry of account_list has no account_type or account_name of its own');
    values.set(kind, value);
  }
  return Object.fromEntries(values);
}
