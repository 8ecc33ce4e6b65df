import { ID_LENGTH, randomCharacters, type Random } from '../../lib/ids.js';

/** The most that juhe takes. */
const REQUEST_ID_LENGTH = 32;

/** It begins with the order's id, and so leads back to the order even when the request is long closed. */
export function newRequestId(orderId: string, random: Random): string {
  return orderId + randomCharacters(REQUEST_ID_LENGTH - ID_LENGTH, random);
}

export function orderIdOf(requestId: string): string {
  return requestId.length === REQUEST_ID_LENGTH ? requestId.slice(0, ID_LENGTH) : '';
}
