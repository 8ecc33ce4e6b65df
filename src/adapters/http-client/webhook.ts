import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { webhookHeaders } from '../../lib/http/signatures.js';
import { text, type Secrets } from '../../lib/input/setting-fields.js';
import { send, type CallLimits, type NoResponse, type Response } from './outbound.js';

export const signingSecret = text.regex(
  /^(whsec_)?[A-Za-z\d+/]{4,}={0,2}$/,
  'must be base64, with or without "whsec_" before it',
);

/** The part of a signing secret that must stay out of logs. */
export function keyOfSigningSecret(secret: string): string {
  return secret.replace(/^whsec_/, '');
}

/** A Standard Webhooks POST. `id` must be the same on every retry. */
export async function postWebhook(
  { url, secret, id, body }: { url: string; secret: Secrets | undefined; id: string; body: string },
  call: CallLimits,
): Promise<{ status: 'delivered' } | Response | NoResponse> {
  const headers =
    secret === undefined
      ? JSON_HEADERS
      : Object.assign(webhookHeaders(secret, id, body, Date.now()), JSON_HEADERS);
  const response = await send({ method: 'POST', url, headers, body, isStatusEnough: true }, call);
  const isTaken = response.status === 'answered' && response.httpStatus >= 200 && response.httpStatus < 300;
  return isTaken ? { status: 'delivered' } : response;
}
