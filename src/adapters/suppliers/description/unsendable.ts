import type { SupplierAnswer } from '../../../domain/orders/supplier.js';
import { ownWords } from './cards.js';

/** This order cannot be put into the vendor's request. */
export class UnsendableError extends Error {}

/** Nothing was sent, and another supplier may be able to take the order. */
export function declineIfUnsendable(error: unknown): SupplierAnswer {
  if (!(error instanceof UnsendableError)) throw error;
  return { status: 'declined', reason: 'try-another', ...ownWords(`not sent: ${error.message}`) };
}
