// Both sides of a protocol sign in the same way, so the sandbox uses these too.
import { hash } from 'node:crypto';
import { stringify } from 'lossless-json';
import type { Signing } from './signatures.js';

/** The key is the secret's 32 characters. */
export const FULU_CARD_CIPHER = 'aes-256-ecb';

/** Fulu sorts the characters of a text, so the order of its fields does not matter. */
export function fuluSigning(text: string): Signing {
  return { text: (secret) => text.split('').sort().join('') + secret };
}

export function kasushouSigning(timestamp: string, json: string): Signing {
  return { text: (apiKey) => timestamp + json + apiKey, digest: (text) => hash('sha1', text) };
}

/** Only the top level is sorted. */
export function kasushouJson(fields: object): string {
  return stringify(Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)))) ?? '';
}

/** Its lists are not signed, and here alone a slash is escaped. */
export function kasushouNotificationSigning(fields: Record<string, unknown>): Signing {
  const signed = Object.entries(fields).filter(([name]) => !/^(?:sign$|card_list|express_list)/.test(name));
  return kasushouSigning(
    String(fields.time),
    kasushouJson(Object.fromEntries(signed)).replaceAll('/', '\\/'),
  );
}
