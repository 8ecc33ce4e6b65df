import { z } from 'zod';
import type { NotificationReading, SupplierAnswer } from '../../domain/orders/supplier.js';
import {
  hasBearerToken,
  jsonReply,
  problem,
  readJson,
  textReply,
  UNAUTHORIZED,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { identifier } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { validate } from '../../lib/input/validate.js';

export const NOTIFY_PATH = '/notify';

export interface Notification {
  requestId: string;
  /** What the supplier says became of the request, if it says. It never settles an order. */
  claim?: SupplierAnswer['status'];
}

/** Resolves to false if the supplier should send the notification again. Never rejects. */
export type NotificationHandler = (notification: Notification) => Promise<boolean>;

const SEND_AGAIN = problem(503, 'the notification could not be handled now; send it again');
const body = z.object({ requestId: identifier });

export function bearerNotifications(
  onNotification: NotificationHandler,
  tokens: readonly string[],
): HttpHandler[] {
  return [
    {
      methods: ['POST'],
      path: NOTIFY_PATH,
      docs: {
        summary: 'Say that a request has ended, so that it is queried now',
        input: body,
        answers: { 200: 'Taken', 503: 'Send it again' },
      },
      async handle(request) {
        if (!hasBearerToken(request.headers, tokens)) return UNAUTHORIZED;
        return (await onNotification(validate(body, readJson(request), 'the body')))
          ? jsonReply(200, { status: 'ok' })
          : SEND_AGAIN;
      },
    },
  ];
}

/** For a vendor that signs its notifications in its own way, and repeats them until it reads its reply. */
export function vendorNotifications(
  onNotification: NotificationHandler,
  read: (request: InboundRequest & { method: string }) => NotificationReading,
): HttpHandler[] {
  return (['POST', 'GET'] as const).map((method) => ({
    methods: [method],
    path: NOTIFY_PATH,
    handle: async (request) => answerNotification(onNotification, read({ ...request, method })),
  }));
}

export async function answerNotification(
  onNotification: NotificationHandler,
  reading: NotificationReading,
): Promise<Reply> {
  if (reading.status === 'refused')
    return { ...problem(401, 'the signature is missing or wrong'), signedText: reading.signedText };
  const { requestId, claim, reply = 'success' } = reading;
  const wasTaken = await onNotification({
    requestId: validate(identifier, requestId, 'the order id'),
    claim,
  });
  if (!wasTaken) return SEND_AGAIN;
  if (typeof reply !== 'string') return jsonReply(200, reply);
  // The vendor may compare the text, so JSON goes out as it was written.
  const isJson = /^\s*[{[]/.test(reply) && parseJsonOrUndefined(reply) !== undefined;
  return isJson ? { ...jsonReply(200, {}), body: reply } : textReply(200, reply);
}
