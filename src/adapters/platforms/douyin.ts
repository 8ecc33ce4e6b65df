// The calls from Douyin. `douyin-gateway.ts` has those to it.
import { z } from 'zod';
import type { Lookup } from '../../domain/orders/admission.js';
import type { Order } from '../../domain/orders/order.js';
import { stateForPlatform } from '../../domain/orders/reversal.js';
import { stateOf } from '../../domain/orders/status.js';
import { douyinJson, douyinSigning, withMarkupEscaped } from '../../lib/http/douyin-signature.js';
import {
  jsonReply,
  readJson,
  readParameters,
  type FormFields,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { isSignedBy, signedTextOf, type Signing } from '../../lib/http/signatures.js';
import { identifier } from '../../lib/input/fields.js';
import { parseJson } from '../../lib/input/json.js';
import { validate } from '../../lib/input/validate.js';
import { InputError } from '../../lib/reasons/errors.js';
import { connectDouyin } from './douyin-gateway.js';
import { readDouyinOrder, statusFields } from './douyin-order.js';
import { douyinSettings, type DouyinSettings } from './douyin-settings.js';
import type { PlatformIntake, PlatformType } from './platform-type.js';

const CODE = { handled: 0, badSignature: 100001, badParameter: 100002, askAgain: 100003 };

/** What every call carries. */
const callFields = z.looseObject({ trade_order_no: identifier, topup_biz: identifier, shop_id: identifier });
type CallFields = z.output<typeof callFields>;

type Handle = (fields: CallFields, intake: PlatformIntake, request: InboundRequest) => Promise<Reply>;

export const douyin = {
  settings: douyinSettings,
  secrets: ({ appSecret }) => [...appSecret],
  tokenSource: ({ appKey, shopId }) => ({ account: `${appKey} ${shopId}` }),
  setsTimeLimits: () => true,
  handlers,
  connect: connectDouyin,
} satisfies PlatformType<DouyinSettings>;

function handlers(settings: DouyinSettings, intake: PlatformIntake): HttpHandler[] {
  const calls: Record<string, Handle> = { '/notify': takeOrder, '/query': findOrder, '/cancel': cancelOrder };
  return Object.entries(calls).map(([path, handle]) => ({
    methods: ['GET', 'POST'],
    path,
    handle: (request) =>
      ifAuthentic(request, settings, (fields) => handle(fields, intake, request)).catch((error: unknown) => {
        if (error instanceof InputError) return refusal(CODE.badParameter, error.message);
        throw error;
      }),
  }));
}

async function ifAuthentic(
  request: InboundRequest,
  { appKey, appSecret, shopId }: DouyinSettings,
  handle: (fields: CallFields) => Promise<Reply>,
): Promise<Reply> {
  const query = readParameters({ ...request, body: new Uint8Array() });
  const json = douyinJson(request.body.length > 0 ? readJson(request) : parseJson(query.param_json ?? '{}'));
  const signings = [json, withMarkupEscaped(json)].map((text) => signingOf(query, text));
  const isSigned = signings.some((signing) =>
    [query.sign, query.sign_v2].some((given) => isSignedBy(given, signing, appSecret)),
  );
  if (!isSigned) {
    const signedText = signedTextOf(signingOf(query, json));
    return { ...refusal(CODE.badSignature, 'sign is missing or wrong'), signedText };
  }
  if (query.app_key !== appKey) return refusal(CODE.badSignature, 'app_key is not this application');

  // Read from the text that was signed, so that nothing unsigned gets in.
  const fields = validate(callFields, parseJson(json), 'the call');
  if (fields.shop_id !== shopId) throw new InputError('shop_id is not this shop');
  return handle(fields);
}

function signingOf({ app_key = '', timestamp = '', sign_method }: FormFields, json: string): Signing {
  return douyinSigning({ app_key, param_json: json, timestamp }, sign_method);
}

async function takeOrder(
  fields: CallFields,
  intake: PlatformIntake,
  request: InboundRequest,
): Promise<Reply> {
  const { trade_order_no: outOrderId, topup_biz } = fields;
  // A query that comes here by mistake must not be failed, and so refunded, as a malformed order.
  if (!('account_list' in fields || 'code' in fields || 'sku_id' in fields))
    throw new InputError('this names neither a product nor an account; is the URL right?');
  try {
    const order = {
      ...readDouyinOrder(fields),
      outOrderId,
      echo: { topup_biz },
      isConflictADiscrepancy: true,
    };
    const admission = await intake.submit(order, request);
    if (admission.verdict === 'conflict')
      return refusal(CODE.badParameter, 'trade_order_no is already used by an order with other content');
    return admission.verdict === 'send-again' ? askAgain(admission) : stateReply(fields, admission.order);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Douyin refunds on FAILED, so the number is barred first, and not at all if it is in use.
    const lookup = await intake.bar(outOrderId, 'malformed', request);
    if (lookup.verdict !== 'found') return askAgain(lookup);
    if (!lookup.order.terms.refusal) throw error;
    return { ...stateReply(fields, lookup.order), problem: error.message };
  }
}

async function findOrder(fields: CallFields, intake: PlatformIntake): Promise<Reply> {
  const lookup = await intake.find(fields.trade_order_no);
  return lookup.verdict === 'found' ? stateReply(fields, lookup.order) : askAgain(lookup);
}

async function cancelOrder(
  fields: CallFields,
  intake: PlatformIntake,
  request: InboundRequest,
): Promise<Reply> {
  const cancellation = await intake.cancel(fields.trade_order_no, request);
  if (cancellation.verdict !== 'found') return askAgain(cancellation);
  const { order } = cancellation;
  return stateOf(order.status) === 'failed'
    ? handled(fields, order, { seller_order_status: 'CANCEL' })
    : refusal(CODE.askAgain, 'the order is charged or may be, and cannot be cancelled');
}

function stateReply(fields: CallFields, order: Order): Reply {
  const { progress, terms } = order;
  return handled(fields, order, statusFields(stateForPlatform(order), progress.failure ?? terms.refusal));
}

function handled({ trade_order_no, topup_biz }: CallFields, { id }: Order, status: object): Reply {
  const data = { trade_order_no, topup_biz, seller_order_no: id, ...status };
  return jsonReply(200, { code: CODE.handled, message: 'success', data });
}

function askAgain({ verdict }: Exclude<Lookup, { verdict: 'found' }>): Reply {
  const cause = verdict === 'unknown' ? 'the order has not arrived' : 'the call could not be handled now';
  return jsonReply(200, { code: CODE.askAgain, message: `${cause}; ask again` });
}

function refusal(code: number, message: string): Reply {
  return { ...jsonReply(200, { code, message }), problem: message };
}
