// What JD's protocols share. Their status numbers conflict, so each keeps its own.
import { z } from 'zod';
import { destinationSettings, httpUrl, text } from '../config/settings.js';
import { numberAsText, oneOf, requiredOr } from '../input/fields.js';
import { InputError } from '../input/input-error.js';
import { parseJsonOrUndefined } from '../input/json.js';
import type { Admission, IncomingOrder } from '../orders/admission.js';
import type { Order } from '../orders/order.js';
import type { CallContext } from '../pool/call-context.js';
import { formatChinaTime } from '../time/zoned-time.js';
import type { InboundRequest, Parameters } from '../wire/inbound.js';
import { FORM_HEADERS, send } from '../wire/outbound.js';
import { undelivered, type CallbackAnswer, type OrderDesk } from './platform.js';

const EXPECTED_NUMBER = 'must be a 64-bit integer';

export const jdOrderNumber = z.preprocess(
  numberAsText,
  z.string(requiredOr(EXPECTED_NUMBER)).regex(/^[1-9]\d{0,19}$/, EXPECTED_NUMBER),
);

export const jdSettings = {
  secret: text,
  callbackUrl: httpUrl,
  unknownOrders: oneOf('ask-again', 'no-such-order').default('ask-again'),
  ...destinationSettings,
};

/** What JD may be told. Only a stored order has an answer that makes JD refund. */
export type Standing = { order: Order; problem?: string } | { order?: undefined; problem: string };

const NOT_NOW = { problem: 'the request could not be handled now; ask again' };

export function jdTimestamp(): string {
  return formatChinaTime(Date.now(), 'YYYYMMDDHHmmss');
}

/** JD may send a field that it has no value for as null, or as empty. */
export function withoutBlanks(fields: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== ''));
}

/** A query that reaches the order URL by mistake must not be refused, and so refunded, as a malformed order. */
export const NOT_AN_ORDER = { problem: 'this names neither a product nor an account; is the URL right?' };

export async function takeJdOrder(
  desk: OrderDesk,
  request: InboundRequest,
  outOrderId: string,
  readOrder: () => Omit<IncomingOrder, 'outOrderId'>,
): Promise<Standing> {
  try {
    return standingOf(
      await desk.submit({ ...readOrder(), outOrderId, isConflictADiscrepancy: true }, request),
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // JD refunds on "bad parameter", so the number is barred first, and not at all if it is in use.
    const lookup = await desk.bar(outOrderId, 'malformed', request);
    const order = lookup.verdict === 'found' && lookup.order.terms.refusal ? lookup.order : undefined;
    return order ? { order, problem: error.message } : { problem: error.message };
  }
}

export async function findJdOrder(
  desk: OrderDesk,
  request: InboundRequest,
  outOrderId: string,
  { unknownOrders }: { unknownOrders: 'ask-again' | 'no-such-order' },
): Promise<Standing> {
  const lookup = await (unknownOrders === 'ask-again'
    ? desk.find(outOrderId)
    : desk.bar(outOrderId, 'unknown-order', request));
  if (lookup.verdict === 'found') return { order: lookup.order };
  return lookup.verdict === 'unknown' ? { problem: 'the order has not arrived; ask again' } : NOT_NOW;
}

/** Posts a callback. A code with no reading means that JD rejected this one. */
export async function callJd(
  url: string,
  form: Parameters,
  call: CallContext,
  { codeField, readings }: { codeField: string; readings: Map<string, CallbackAnswer['status']> },
): Promise<CallbackAnswer> {
  const response = await send(
    { method: 'POST', url, headers: FORM_HEADERS, body: new URLSearchParams(form).toString() },
    call,
  );
  if (response.status !== 'answered') return response;
  const code = numberAsText(
    (parseJsonOrUndefined(response.text) as Record<string, unknown> | null | undefined)?.[codeField],
  );
  if (typeof code !== 'string') return undelivered(response);
  const status = readings.get(code) ?? 'rejected';
  return status === 'delivered'
    ? { status }
    : { status, message: response.text, retryAfterMs: response.retryAfterMs };
}

function standingOf(admission: Admission): Standing {
  if (admission.verdict === 'conflict')
    return { problem: 'this order number is already used by an order with other content' };
  return admission.verdict === 'send-again' ? NOT_NOW : { order: admission.order };
}
