import type { Config } from '../config/schema.js';
import { identifier, oneOrMany } from '../input/fields.js';
import { InputError } from '../input/input-error.js';
import { normalisePhoneNumber } from './account.js';
import { OrderStatus } from './status.js';

/** Orders must match every field that is given, and any value in a list. */
export interface OrderFilter {
  ids?: string[];
  outOrderIds?: string[];
  /** The spellings of something that may be an order number, an account, or one of our ids. */
  anyOf?: string[];
  platform?: string;
  supplier?: string;
  /** The spellings of one account. */
  accounts?: string[];
  statuses?: StatusTerm[];
  receivedFrom?: number;
  receivedUntil?: number;
  retriesBelow?: number;
  isParked?: boolean;
  parkedReason?: string;
  /** Leaves out those that an operator parked. */
  isNotHeld?: true;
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

const statusTerm = identifier.transform((name, context) => {
  const terms = STATUS_TERMS.get(name.trim().toUpperCase());
  if (!terms) context.addIssue(`must be one of ${[...STATUS_TERMS.keys()].join(', ')}, not ${name}`);
  return terms ?? [];
});

export const statusTerms = oneOrMany(statusTerm).transform((terms) => terms.flat());

export const accountSpellings = identifier.transform((account) => [account, normalisePhoneNumber(account)]);

/** A misspelt name would otherwise look like "nothing to do". One that was dropped may still have orders. */
export async function refuseSenselessFilter(
  filter: OrderFilter,
  config: Config,
  hasOrders: (filter: OrderFilter) => Promise<boolean>,
): Promise<void> {
  for (const [field, configured] of [
    ['platform', config.platforms],
    ['supplier', config.suppliers],
  ] as const) {
    const name = filter[field];
    if (name !== undefined && !configured.has(name) && !(await hasOrders({ [field]: name }))) {
      throw new InputError(`${field} ${name} is not configured and has no orders`);
    }
  }
  if ((filter.receivedFrom ?? 0) > (filter.receivedUntil ?? Infinity)) {
    throw new InputError('the time range ends before it starts');
  }
}
