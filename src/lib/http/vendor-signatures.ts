// Both sides of a protocol sign in the same way, so the sandbox uses these too.
import { md5 } from '../digest.js';
import type { FormFields } from './inbound.js';
import { signedPairs } from './signatures.js';

export function pinduoduoOrderSignature(parameters: FormFields, secret: string): string {
  const pairs = signedPairs(parameters).map(([name, value]) => `${name}=${value}`);
  return md5(`${pairs.join('&')}&key=${secret}`);
}

export function pinduoduoGatewaySignature(parameters: FormFields, clientSecret: string): string {
  return md5(clientSecret + signedPairs(parameters).flat().join('') + clientSecret).toUpperCase();
}

export function jdGameCardSignature(parameters: FormFields, secret: string): string {
  return md5([...signedPairs(parameters).map(([name, value]) => `${name}=${value}`), secret].join('&'));
}

export function jdGeneralTradeSignature(parameters: FormFields, secret: string): string {
  return md5(signedPairs(parameters, ['sign', 'signType']).flat().join('') + secret);
}
