import { z } from 'zod';
import type { SupplierAnswer } from '../../domain/orders/supplier.js';
import {
  hasBearerToken,
  jsonReply,
  problem,
  readJson,
  readParameters,
  textReply,
  UNAUTHORIZED,
  type FormFields,
  type HttpHandler,
} from '../../lib/http/inbound.js';
import { isSameDigest } from '../../lib/http/signatures.js';
import { identifier } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';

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
  token: string | undefined,
): HttpHandler {
  return {
    methods: ['POST'],
    path: '/notify',
    docs: {
      summary: 'Say that a request has ended, so that it is queried now',
      input: body,
      answers: { 200: 'Taken', 503: 'Send it again' },
    },
    async handle(request) {
      if (token === undefined || !hasBearerToken(request.headers, [token])) return UNAUTHORIZED;
      return (await onNotification(validate(body, readJson(request), 'the body')))
        ? jsonReply(200, { status: 'ok' })
        : SEND_AGAIN;
    },
  };
}

/** The phone-credit vendors post a signed form, and repeat it until they read `success`. */
export function signedFormNotifications(
  onNotification: NotificationHandler,
  read: (form: FormFields) => Partial<Notification> & { signature: string },
): HttpHandler {
  return {
    methods: ['POST'],
    path: '/notify',
    async handle(request) {
      const form = readParameters(request);
      const { signature, requestId, claim } = read(form);
      if (!isSameDigest(form.sign, signature)) return problem(401, 'sign is missing or wrong');
      const wasTaken = await onNotification({
        requestId: validate(identifier, requestId, 'the order id'),
        claim,
      });
      return wasTaken ? textReply(200, 'success') : SEND_AGAIN;
    },
  };
}
