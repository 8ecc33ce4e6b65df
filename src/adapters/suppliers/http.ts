import { z } from 'zod';
import type { Supplier, SupplierAnswer } from '../../domain/orders/supplier.js';
import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { baseUrl, bearerToken, flag, secretList } from '../../lib/input/setting-fields.js';
import { send, unexplained, type NoResponse, type Response } from '../http-client/outbound.js';
import { cardAt } from './description/cards.js';
import { bearerNotifications } from './notification.js';
import { commonSettings, supplierAnswer, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('http'),
  baseUrl,
  token: secretList(bearerToken),
  deduplicates: flag.default(false),
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const CARD_PATHS = { number: 'number', secret: 'secret', expiresAt: 'expiresAt' };
const TO_A_SEND = ['charged', 'pending', 'declined'];
const TO_A_QUERY = [...TO_A_SEND, 'not-found'];

export const httpSupplier = {
  settings,
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: ({ baseUrl }) => baseUrl,
  secrets: ({ token }) => [...token],
  connect,
  notifications: ({ token }, { onNotification }) => bearerNotifications(onNotification, token),
} satisfies SupplierType<Settings>;

function connect({ baseUrl, token: [token] }: Settings): Supplier {
  const authorization = `Bearer ${token}`;
  return {
    async charge({ requestId, platform, outOrderId, product, account, quantity, data }, call) {
      const body = JSON.stringify({ requestId, platform, outOrderId, product, account, quantity, data });
      const headers = { authorization, ...JSON_HEADERS };
      return read(await send({ method: 'POST', url: `${baseUrl}/charges`, headers, body }, call), TO_A_SEND);
    },
    async query({ requestId }, call) {
      const url = `${baseUrl}/charges/${requestId}`;
      const response = await send({ method: 'GET', url, headers: { authorization }, isReadOnly: true }, call);
      const isBare404 = response.status === 'answered' && response.httpStatus === 404;
      return isBare404
        ? { ...unexplained(withoutCards(response)), isWorking: true }
        : read(response, TO_A_QUERY);
    },
  };
}

function read(response: Response | NoResponse, statuses: string[]): SupplierAnswer {
  if (response.status !== 'answered') return response;
  const { data: answer, error } = supplierAnswer.safeParse(answerIn(response));
  const [field] = error?.issues[0]?.path ?? [];
  if (response.httpStatus === 200 && field)
    return {
      status: 'unknown',
      summary: `${String(field)} is missing or wrong`,
      message: `${String(field)} is missing or wrong in ${withoutCards(response).text}`,
    };
  if (response.httpStatus !== 200 || !answer || !statuses.includes(answer.status))
    return unexplained(withoutCards(response));
  // Only the header may ask for a rest.
  answer.retryAfterMs &&= undefined;
  return answer;
}

/** A summary is believed to hold no code, so it cannot be the peer's. */
function answerIn({ text }: Response): unknown {
  const given = parseJsonOrUndefined(text);
  if (typeof given !== 'object' || given === null) return given;
  const { cards } = given as { cards?: unknown };
  return {
    ...given,
    summary: undefined,
    cards: Array.isArray(cards) ? cards.map((card) => cardAt(card, CARD_PATHS)) : cards,
  };
}

/** An answer that cannot be read is quoted in the log and the history. It may not even be JSON. */
function withoutCards(response: Response): Response {
  return { ...response, text: response.text.replace(/"cards".*/s, '"cards" [secret]') };
}
