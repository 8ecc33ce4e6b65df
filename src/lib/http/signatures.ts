import { createHmac, timingSafeEqual } from 'node:crypto';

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

/** The headers of a Standard Webhooks delivery. */
export function webhookHeaders(
  secret: string,
  id: string,
  body: string,
  now: number,
): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}
