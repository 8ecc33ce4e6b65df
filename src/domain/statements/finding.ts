// What comparing a request with a supplier's statements, and an order with a platform's bills, have in common.
import { md5 } from '../../lib/digest.js';
import { reasonKey, type Reason } from '../../lib/reasons/reason.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import type { OrderStatus } from '../orders/status.js';
import type { StatedResult } from '../views/statements.js';
import { turnoverOf, type StatementLine } from './listing.js';
import type { Party } from './statement.js';

/** The order that a reference leads back to. */
export interface BookedOrder {
  orderId: string;
  platform: string;
  outOrderId: string;
  status: OrderStatus;
  receivedAt: number;
  supplier: string | null;
  /** The request that is open, or that charged it. */
  requestId: string | null;
  requestSentAt: number | null;
  priceFen: number | null;
  costFen: number | null;
  isReversed?: boolean;
  remedy?: 'charged-again' | 'refunded';
  /** For the whole quantity. Looked up only for an order with neither price nor cost. */
  faceValueFen?: number;
}

/** `held` may still be in the next statement, and `listed` must be in one by now. */
export type Expectation = 'none' | 'held' | 'listed' | 'pruned';

/** Both sides' record of one request to a supplier, or of one order from a platform. */
export interface Evidence {
  party: Party;
  /** What statements list it under: our request's id, or the platform's order number. */
  reference: string;
  /** From all of the party's statements. */
  lines: StatementLine[];
  order?: BookedOrder;
  /** Whether our books have it for this party. */
  isBooked: boolean;
  /** By our books or, if they lack it, by the first statement that lists it. */
  occurredAt: number;
  /** Of the statements for that day. */
  expectation: Expectation;
}

export interface Difference {
  reference: string;
  turnoverFen: number;
  discrepancy: Discrepancy;
  /** A person has closed it. Known once it is stored. */
  isClosed?: boolean;
}

export interface Differing {
  verdict: 'differs';
  difference: Difference;
  settles?: StatedResult;
  /** What is left to say if the order is given that result. */
  onceSettled?: Finding;
}

/** `statedCostFen` is given for a charge whose supplier reported no cost. */
export type Finding = ({ verdict: 'matched' | 'held' } | Differing) & { statedCostFen?: number };

export const MATCHED: Finding = { verdict: 'matched' };
export const HELD: Finding = { verdict: 'held' };

type Details = Pick<Discrepancy, 'kind' | 'cause' | 'amountFen' | 'listedFen' | 'reportedFen'>;

export function differs(
  { party, reference, lines, order, occurredAt }: Evidence,
  details: Details,
): Differing {
  const { orderId, platform, outOrderId } = order ?? {};
  const parties =
    party.side === 'supplier'
      ? { supplier: party.name, requestId: reference, orderId, platform, outOrderId }
      : { orderId, platform: party.name, outOrderId: reference };
  const turnoverFen = turnoverOf(lines);
  const id = md5(`${party.name} ${reference} ${reasonKey(details.cause)} ${turnoverFen}`).slice(0, 16);
  const discrepancy = { id, ...parties, occurredAt, ...details };
  return { verdict: 'differs', difference: { reference, turnoverFen, discrepancy } };
}

/** For what the books expect and no statement lists. */
export function missing(evidence: Evidence, details: Details): Finding {
  if (evidence.expectation === 'listed') return differs(evidence, details);
  return evidence.expectation === 'held' ? HELD : MATCHED;
}

/** Two findings are the same if these are. The advice that comes with one is no part of it. */
export function findingKey({ requestId = '', cause }: Discrepancy): string {
  return `${requestId} ${reasonKey(cause.code === 'check-signs' ? (cause.finding as Reason) : cause)}`;
}
