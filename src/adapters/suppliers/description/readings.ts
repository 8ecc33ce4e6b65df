// The words in which a user says what a vendor's answer means.
import type { SupplierAnswer } from '../../../domain/orders/supplier.js';

const SLOW_DOWN_MS = 1000;

export const READINGS = {
  charged: { status: 'charged' },
  pending: { status: 'pending' },
  final: { status: 'declined', reason: 'final' },
  'try-another': { status: 'declined', reason: 'try-another' },
  unavailable: { status: 'declined', reason: 'unavailable' },
  'not-found': { status: 'not-found' },
  'rate-limited': { status: 'not-sent', retryAfterMs: SLOW_DOWN_MS },
  'slow-down': { status: 'unknown', retryAfterMs: SLOW_DOWN_MS },
  unknown: { status: 'unknown' },
} satisfies Record<string, SupplierAnswer>;

export type Reading = keyof typeof READINGS;

/** What an error may mean. That of a query says nothing of the request, so it can never be a decline. */
export const ERROR_READINGS = {
  charge: ['final', 'try-another', 'unavailable', 'pending', 'rate-limited', 'slow-down', 'unknown'],
  query: ['not-found', 'pending', 'slow-down', 'unknown'],
} as const satisfies Record<string, Reading[]>;
