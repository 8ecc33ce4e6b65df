// Both sides of Douyin's protocol sign in the same way, so the sandbox uses this too.
import { createHmac } from 'node:crypto';
import { LosslessNumber } from 'lossless-json';
import type { FormFields } from './inbound.js';
import { signedPairs, type Signing } from './signatures.js';

export const HMAC_SHA256 = 'hmac-sha256';

/** Any `signMethod` but HMAC-SHA256 means MD5. */
export function douyinSigning(signed: FormFields, signMethod: string | undefined): Signing {
  return {
    text: (secret) => secret + signedPairs(signed).flat().join('') + secret,
    digest: signMethod === HMAC_SHA256 ? hmacSha256 : undefined,
  };
}

/** JSON as Douyin signs it: compact, with the keys sorted at every depth and each number's digits kept. */
export function douyinJson(value: unknown): string {
  if (value instanceof LosslessNumber) return value.value;
  if (Array.isArray(value)) return `[${value.map(douyinJson).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${douyinJson(member)}`).join()}}`;
}

/** The other way in which Douyin may have written the same JSON. */
export function withMarkupEscaped(json: string): string {
  return json.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
}

function hmacSha256(text: string, secret: string): string {
  return createHmac('sha256', secret).update(text).digest('hex');
}
