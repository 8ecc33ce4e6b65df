import { z } from 'zod';
import { identifier } from '../input/fields.js';
import { validate } from '../input/input-error.js';
import {
  hasBearerToken,
  jsonReply,
  problem,
  readJson,
  readParameters,
  textReply,
  UNAUTHORIZED,
  type Parameters,
  type Route,
} from '../wire/inbound.js';
import { isSameDigest } from '../wire/signatures.js';
import type { SupplierAnswer } from './supplier.js';

export interface Notification {
  requestId: string;
  /** What the supplier says became of the request, if it says. It never settles an order. */
  claim?: SupplierAnswer['status'];
}

/** Resolves to false if the supplier should send the notification again. Never rejects. */
export type NotificationDesk = (notification: Notification) => Promise<boolean>;

const SEND_AGAIN = problem(503, 'the notification could not be handled now; send it again');
const body = z.object({ requestId: identifier });

export function bearerNotifications(desk: NotificationDesk, token: string | undefined): Route {
  return {
    methods: ['POST'],
    path: '/notify',
    async handle(request) {
      if (token === undefined || !hasBearerToken(request.headers, token)) return UNAUTHORIZED;
      return (await desk(validate(body, readJson(request), 'the body')))
        ? jsonReply(200, { status: 'ok' })
        : SEND_AGAIN;
    },
  };
}

/** The phone-credit vendors post a signed form, and repeat it until they read `success`. */
export function signedFormNotifications(
  desk: NotificationDesk,
  read: (form: Parameters) => Partial<Notification> & { signature: string },
): Route {
  return {
    methods: ['POST'],
    path: '/notify',
    async handle(request) {
      const form = readParameters(request);
      const { signature, requestId, claim } = read(form);
      if (!isSameDigest(form.sign, signature)) return problem(401, 'sign is missing or wrong');
      const wasTaken = await desk({ requestId: validate(identifier, requestId, 'the order id'), claim });
      return wasTaken ? textReply(200, 'success') : SEND_AGAIN;
    },
  };
}
