import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { md5 } from '../digest.js';
import { HIDDEN } from '../logging/redaction.js';
import { encodeIn } from './charsets.js';

/** How one message is signed, with the secret left open. */
export interface Signing {
  text(secret: string): string;
  /** MD5 in hex, if not given. */
  digest?(text: string, secret: string): string;
}

export function signatureOf(signing: Signing, secret: string): string {
  const text = signing.text(secret);
  return signing.digest ? signing.digest(text, secret) : md5(text);
}

/** The signature of a request of ours, with its text for a transcript. */
export function sign(signing: Signing, secret: string): { signedText: string; signature: string } {
  return { signedText: signedTextOf(signing), signature: signatureOf(signing, secret) };
}

export function isSignedBy(given: string | undefined, signing: Signing, secrets: readonly string[]): boolean {
  return (
    secrets.some((secret) => isSameDigest(given, signatureOf(signing, secret))) ||
    secrets.some((secret) => isSignedInGbk(given, signing, secret))
  );
}

/** Who sends GBK may sign those bytes, or UTF-8. GB18030 holds GBK, and never writes two texts alike. */
function isSignedInGbk(given: string | undefined, signing: Signing, secret: string): boolean {
  const text = signing.text(secret);
  if (signing.digest || Buffer.byteLength(text) === text.length) return false;
  return isSameDigest(given, hash('md5', encodeIn(text, 'gb18030')));
}

/** For the log, when a signature does not match. */
export function signedTextOf(signing: Signing): string {
  return signing.text(HIDDEN);
}

/** Takes the same time wherever the two differ. */
export function isSameSecret(given: string, expected: string): boolean {
  const [ours, theirs] = [Buffer.from(expected), Buffer.from(given)];
  const isSameLength = ours.length === theirs.length;
  return timingSafeEqual(ours, isSameLength ? theirs : ours) && isSameLength;
}

export function isSameDigest(given: string | undefined, expected: string): boolean {
  return isSameSecret((given ?? '').toLowerCase(), expected.toLowerCase());
}

/** What the vendors sign: the parameters that have a value, in ASCII order of their names. */
export function signedPairs(parameters: Record<string, string>, unsigned = ['sign']): [string, string][] {
  return Object.entries(parameters)
    .filter(([name, value]) => value !== '' && !unsigned.includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The headers of a Standard Webhooks delivery. Its receiver is content with any one of the signatures. */
export function webhookHeaders(
  secrets: string | readonly string[],
  id: string,
  body: string,
  now: number,
): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const signatures = [secrets].flat().map((secret) => {
    const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
    return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  });
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures.join(' ') };
}
