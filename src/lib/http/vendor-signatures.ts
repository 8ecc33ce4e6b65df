// Both sides of a protocol sign in the same way, so the sandbox uses these too.
import { md5 } from '../digest.js';
import type { FormFields } from './inbound.js';
import { signatureOf, signedPairs, type Signing } from './signatures.js';

export function pinduoduoOrderSigning(parameters: FormFields): Signing {
  return { text: (secret) => `${asEquations(parameters).join('&')}&key=${secret}` };
}

export function pinduoduoOrderSignature(parameters: FormFields, secret: string): string {
  return signatureOf(pinduoduoOrderSigning(parameters), secret);
}

export function pinduoduoGatewaySignature(parameters: FormFields, clientSecret: string): string {
  return md5(clientSecret + signedPairs(parameters).flat().join('') + clientSecret).toUpperCase();
}

export function jdGameCardSigning(parameters: FormFields): Signing {
  return { text: (secret) => [...asEquations(parameters), secret].join('&') };
}

export function jdGameCardSignature(parameters: FormFields, secret: string): string {
  return signatureOf(jdGameCardSigning(parameters), secret);
}

export function jdGeneralTradeSigning(parameters: FormFields): Signing {
  return { text: (secret) => signedPairs(parameters, ['sign', 'signType']).flat().join('') + secret };
}

export function jdGeneralTradeSignature(parameters: FormFields, secret: string): string {
  return signatureOf(jdGeneralTradeSigning(parameters), secret);
}

function asEquations(parameters: FormFields): string[] {
  return signedPairs(parameters).map(([name, value]) => `${name}=${value}`);
}
