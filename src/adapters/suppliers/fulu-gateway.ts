// Fulu's envelope, and the encryption of its cards.
import { createDecipheriv } from 'node:crypto';
import { stringify } from 'lossless-json';
import type { CallContext } from '../../engine/pool/call-context.js';
import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { isSignedBy, sign } from '../../lib/http/signatures.js';
import { FULU_CARD_CIPHER, fuluSigning } from '../../lib/http/supplier-signatures.js';
import { decodeText } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { formatChinaTime } from '../../lib/time/zoned-time.js';
import { send, unexplained } from '../http-client/outbound.js';
import { ownWords } from './description/cards.js';
import { textAt } from './description/documents.js';
import type { VendorReply } from './vendor-reply.js';

const GATEWAY_PATH = '/api/getway';

/** `secret` is the one that the result is signed with, and so the key to its cards. */
export type FuluReply = VendorReply<{ secret: string }>;

export async function callGateway(
  {
    baseUrl,
    appKey,
    appSecret,
  }: { baseUrl: string; appKey: string; appSecret: readonly [string, ...string[]] },
  method: string,
  content: object,
  call: CallContext,
): Promise<FuluReply> {
  const envelope = {
    ...{ app_key: appKey, method, timestamp: formatChinaTime(Date.now(), 'YYYY-MM-DD HH:mm:ss') },
    ...{ version: '2.0', format: 'json', charset: 'utf-8', sign_type: 'md5', app_auth_token: '' },
    biz_content: stringify(content),
  };
  const signed = sign(fuluSigning(JSON.stringify(envelope)), appSecret[0]);
  const url = baseUrl.endsWith(GATEWAY_PATH) ? baseUrl : baseUrl + GATEWAY_PATH;
  const body = JSON.stringify({ ...envelope, sign: signed.signature });
  const response = await send({ method: 'POST', url, headers: JSON_HEADERS, body, signed }, call);
  if (response.status !== 'answered') return response;

  const answer = parseJsonOrUndefined(response.text);
  const [code, message = '', result = '', signature] = ['code', 'message', 'result', 'sign'].map((name) =>
    textAt(answer, name),
  );
  if (response.httpStatus !== 200 || code === undefined) return unexplained(response);
  if (code !== '0') return { code, message: `${code} ${message}` };
  const secret = appSecret.find((one) => isSignedBy(signature, fuluSigning(result), [one]));
  return secret === undefined
    ? { status: 'unknown', ...ownWords('the signature of the answer is wrong; is appSecret right?') }
    : { data: parseJsonOrUndefined(result), secret };
}

/** Throws if the field was not encrypted with this secret. */
export function decryptCardField(base64: unknown, secret: string): string | undefined {
  if (!base64) return undefined;
  const decipher = createDecipheriv(FULU_CARD_CIPHER, Buffer.from(secret), null);
  return decodeText(Buffer.concat([decipher.update(base64 as string, 'base64'), decipher.final()]), 'a card');
}
