import { identifier, oneOrMany } from '../../lib/input/fields.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { spellingsOf } from './account.js';
import { OrderStatus } from './status.js';

/** Orders must match every field that is given, and any value in a list. */
export interface OrderFilter {
  ids?: string[];
  outOrderIds?: string[];
  /** The spellings of something that may be an order number, an account, or one of our ids. */
  anyOf?: string[];
  platform?: string;
  supplier?: string;
  product?: string;
  /** The spellings of one account. */
  accounts?: string[];
  statuses?: StatusTerm[];
  receivedFrom?: number;
  receivedUntil?: number;
  retriesBelow?: number;
  isParked?: boolean;
  isReversed?: boolean;
  parkedReasons?: Reason[];
  /** Whether an operator parked them. */
  isHeld?: boolean;
  isUnfinished?: true;
  /** Of the open request. */
  supplierIdentity?: string;
}

/** "Notify failed" is not a status of its own, since that would lose the result. */
export type StatusTerm = OrderStatus | 'CALLBACK_FAILED';

const UNDER_WAY = [OrderStatus.RECEIVED, OrderStatus.CHARGING];

/** The statuses by name, then the codes of the systems that budan replaces: Pinduoduo's, then JD's. */
const STATUS_TERMS = new Map<string, StatusTerm[]>([
  ...Object.values(OrderStatus).map((status): [string, StatusTerm[]] => [status, [status]]),
  ['PDD1', UNDER_WAY],
  ['PDD2', [OrderStatus.FAILED]],
  ['PDD3', [OrderStatus.CHARGED]],
  ['PDD4', ['CALLBACK_FAILED']],
  ['PDD5', [OrderStatus.FAILED_NOTIFIED]],
  ['PDD6', [OrderStatus.CHARGED_NOTIFIED]],
  ['0', [OrderStatus.CHARGED_NOTIFIED]],
  ['1', UNDER_WAY],
  ['2', [OrderStatus.FAILED_NOTIFIED]],
]);

export const STATUS_NAMES = [...STATUS_TERMS.keys()].join(', ');

const statusTerm = identifier.transform((name, context) => {
  const terms = STATUS_TERMS.get(name.trim().toUpperCase());
  if (!terms) context.addIssue(`must be one of ${STATUS_NAMES}, not ${name}`);
  return terms ?? [];
});

export const statusTerms = oneOrMany(statusTerm).transform((terms) => terms.flat());

export const accountSpellings = identifier.transform(spellingsOf);
