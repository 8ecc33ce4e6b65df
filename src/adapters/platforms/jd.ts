// What JD's protocols share. Their status numbers conflict, so each keeps its own.
import { z } from 'zod';
import type { Admission, IncomingOrder } from '../../domain/orders/admission.js';
import type { Card } from '../../domain/orders/card.js';
import type { Order } from '../../domain/orders/order.js';
import type { CallbackAnswer } from '../../domain/orders/platform.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { FORM_HEADERS, type FormFields, type InboundRequest } from '../../lib/http/inbound.js';
import { numberAsText, requiredOr } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { httpUrl, keyword, secretList } from '../../lib/input/setting-fields.js';
import { InputError } from '../../lib/reasons/errors.js';
import { send } from '../http-client/outbound.js';
import { commonSettings, undelivered, type PlatformIntake, type WithCards } from './platform-type.js';

const EXPECTED_NUMBER = 'must be a 64-bit integer';

export const jdOrderNumber = z.preprocess(
  numberAsText,
  z.string(requiredOr(EXPECTED_NUMBER)).regex(/^[1-9]\d{0,19}$/, EXPECTED_NUMBER),
);

export const jdSettings = {
  secret: secretList(),
  callbackUrl: httpUrl,
  unknownOrders: keyword('ask-again', 'no-such-order').default('ask-again'),
  ...commonSettings,
};

/** What JD may be told. Only a stored order has an answer that makes JD refund. */
export type JdVerdict =
  | { order: Order; cards?: Card[]; problem?: string }
  | { order?: undefined; cards?: undefined; problem: string };

const NOT_NOW = { problem: 'the request could not be handled now; ask again' };

/** JD may send a field that it has no value for as null, or as empty. */
export function withoutBlanks(fields: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== ''));
}

/** A query that reaches the order URL by mistake must not be refused, and so refunded, as a malformed order. */
export const NOT_AN_ORDER = { problem: 'this names neither a product nor an account; is the URL right?' };

export async function takeJdOrder(
  intake: PlatformIntake,
  request: InboundRequest,
  outOrderId: string,
  readOrder: () => Omit<IncomingOrder, 'outOrderId'>,
): Promise<JdVerdict> {
  try {
    return verdictOf(
      await intake.submit({ ...readOrder(), outOrderId, isConflictADiscrepancy: true }, request),
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // JD refunds on "bad parameter", so the number is barred first, and not at all if it is in use.
    const lookup = await intake.bar(outOrderId, 'malformed', request);
    const order = lookup.verdict === 'found' && lookup.order.terms.refusal ? lookup.order : undefined;
    return order ? { order, problem: error.message } : { problem: error.message };
  }
}

/** A refusal says only "no such product", so the log is told which setting would have let the order in. */
export function lackingSetting(verdict: JdVerdict, setting: string): JdVerdict {
  const { deliversCards, refusal } = verdict.order?.terms ?? {};
  return deliversCards && refusal
    ? { ...verdict, problem: `orders for cards need the setting ${setting}` }
    : verdict;
}

export async function findJdOrder(
  intake: PlatformIntake,
  request: InboundRequest,
  outOrderId: string,
  { unknownOrders }: { unknownOrders: 'ask-again' | 'no-such-order' },
): Promise<JdVerdict> {
  const lookup = await (unknownOrders === 'ask-again'
    ? intake.find(outOrderId)
    : intake.bar(outOrderId, 'unknown-order', request));
  if (lookup.verdict === 'found') return { order: lookup.order, cards: lookup.cards };
  return lookup.verdict === 'unknown' ? { problem: 'the order has not arrived; ask again' } : NOT_NOW;
}

/** Posts a callback. A code with no reading means that JD rejected this one. */
export async function callJd(
  url: string,
  form: FormFields,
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
  if (status === 'delivered') return { status };
  const summary = /^\d{1,4}$/.test(code) ? `${codeField} ${code}` : undefined;
  return { status, message: response.text, summary, retryAfterMs: response.retryAfterMs };
}

/** A callback that must not be made ends with a person. It is not `unavailable`, which would hold up the others too. */
export function unsendable(problem: string): CallbackAnswer {
  return { status: 'rejected', message: problem, summary: problem };
}

function verdictOf(admission: WithCards<Admission>): JdVerdict {
  if (admission.verdict === 'conflict')
    return { problem: 'this order number is already used by an order with other content' };
  return admission.verdict === 'send-again' ? NOT_NOW : { order: admission.order, cards: admission.cards };
}
