// For vendors that wrap every answer in one envelope.
import type { SupplierAnswer } from '../../domain/orders/supplier.js';
import { balanceInFen } from '../../lib/input/amounts.js';
import { ownWords } from './description/cards.js';
import { asText, textAt } from './description/documents.js';
import { READINGS, type Reading } from './description/readings.js';

export interface VendorError {
  code: string;
  message: string;
}

/** What a call gave, or the vendor's error, or why it is neither. */
export type VendorReply<Result = object> = ({ data: unknown } & Result) | VendorError | SupplierAnswer;

export function balanceIn(reply: VendorReply): number {
  if (!('data' in reply)) throw new Error(reply.message);
  const balanceFen = balanceInFen(textAt(reply.data, 'balance'));
  if (balanceFen === undefined) throw new Error(`there is no balance in ${asText(reply.data)}`);
  return balanceFen;
}

/** An error that a query cannot place still shows that the vendor is up. */
export function readError(
  { code, message }: VendorError,
  call: 'charge' | 'query',
  reading: Reading = 'unknown',
): SupplierAnswer {
  const answer: SupplierAnswer = { ...READINGS[reading], message, summary: `error ${code}` };
  return answer.status === 'unknown' && call === 'query' ? { ...answer, isWorking: true } : answer;
}

/** For a proper reply that decides nothing. `quoted` are the vendor's words. */
export function undecided(summary: string, quoted?: string): SupplierAnswer {
  const words = quoted ? { summary, message: `${summary}: ${quoted}` } : ownWords(summary);
  return { status: 'unknown', isWorking: true, ...words };
}
