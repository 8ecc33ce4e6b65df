import type { Reason } from '../../lib/reasons/reason.js';
import type { Placement } from '../routing/placement.js';
import type { OrderData } from './order-data.js';
import type { Failure } from './platform.js';
import type { OrderStatus } from './status.js';

export interface Order {
  id: string;
  platform: string;
  outOrderId: string;
  /** Our name for the product, or the platform's code if we have no such product. */
  product: string;
  account: string;
  quantity: number;
  /** For the whole quantity. */
  priceFen: number | null;
  receivedAt: number;
  traceId: string;
  terms: Terms;
  status: OrderStatus;
  progress: Progress;
  /** Never stored. The cards of our own stock that the store has locked for it, inside the commit that settles its request. */
  reservedCards?: { ids: string[] };
}

/** Copied in on arrival, so that editing a product does not change what was sold. Its placement is only what the platform stated. */
export interface Terms extends Placement {
  productCode: string;
  /** What the platform said that it pays, for the whole quantity. */
  paidFen?: number;
  faceValueFen?: number;
  data?: OrderData;
  /** For the platform's callback. */
  echo?: Record<string, string>;
  routes: Route[];
  deadlineMs: number;
  timeLimit?: TimeLimit;
  whenExhausted: 'fail' | 'park';
  /** Why the order was turned down on arrival. */
  refusal?: Refusal;
  /** With `over-limit`: the setting. */
  exceeded?: Limit;
  isImported?: true;
  /** It was imported without its time, so no day's bill is expected to list it. */
  isUndated?: true;
  /** It was imported, and its platform has set it a time limit that the file does not give. */
  isTimeLimitUnknown?: true;
  /** It goes to its one supplier once, its calls are recorded in full, and no platform is told. */
  isTest?: true;
  deliversCards?: true;
  /** The id of the reversed order that it makes good. No platform is told of it. */
  makesGood?: string;
}

/** What the platform allows the order, by steady time; see `time-limit.ts`. */
export interface TimeLimit {
  /** From then on no request is sent, or sent again. */
  sendBy: number;
  /** From then on the buyer may have been refunded. */
  endsAt: number;
}

/** Stands for the supplier and the identity of a request that was not ours. No supplier can have this name. */
export const PREVIOUS_SYSTEM = '(imported)';

export type Refusal = 'unknown-product' | 'over-limit' | 'quantity' | 'price' | 'malformed' | 'unknown-order';

export type Limit = 'quantity' | 'ordersPerAccountPerDay' | 'yuanPerDay';

export type ListedResult = 'succeeded' | 'failed';

export interface Route {
  supplier: string;
  /** The supplier's code for the product. */
  code: string;
  /** Of one unit, as configured. */
  costFen?: number;
}

export interface Progress {
  /** In which the order was last known to be right; see `doubt.ts`. Format 1 has none. */
  epoch?: number;
  /** By steady time. */
  deadlineAt: number;
  /** It has been parked for a doubt since its deadline was set. */
  wasInDoubt?: boolean;
  /** It pays far less than the listed price, or less than it would cost, and nobody has accepted that yet. False once somebody has. */
  isUnderpaid?: boolean;
  /** Which of the two. */
  isAtLoss?: true;
  /** It is to fail, for this reason, as soon as nothing can charge it. */
  cancelledAs?: Extract<Failure, 'cancelled' | 'platform-cancelled'>;
  reversal?: Reversal;
  /** It had finished when it was reversed. */
  wasReopened?: true;
  /** The result that an imported file gave while the order had none here. */
  listedAs?: ListedResult;
  /** Rounds that ended in a decline. */
  declinedRounds: number;
  /** The suppliers asked in this round, and whether one said `try-another`. One that an operator forced spends no retry. */
  round: { tried: string[]; wasDeclined: boolean; isForced?: boolean };
  /** The latest request. It is open only while the order is `CHARGING`. */
  request?: SupplierRequest;
  /** Why an operator parked it. A notification may still have it queried, but nothing is sent. */
  hold?: Reason;
  callbacks: number;
  didLastCallbackFail: boolean;
  /** By steady time: since when its callback has waited on the platform's credentials. */
  lockedOutAt?: number;
  /** The platform had not taken its success by the time limit, and a discrepancy says so. */
  isLateSuccess?: true;
  settledAt?: number;
  failure?: Failure;
}

/** The supplier took the charge back; see `reversal.ts`. */
export interface Reversal {
  at: number;
  /** By the supplier's answer to a query. */
  isConfirmed?: true;
  /** Whether the platform is to hear of it, or has. */
  notice?: 'due' | 'told';
  remedy?: 'charged-again' | 'refunded';
  /** The order that was made for it has been charged. */
  isMadeGood?: true;
  /** It was refunded before its platform heard that it succeeded. */
  isNeverTold?: true;
}

export interface SupplierRequest extends Pick<Route, 'supplier' | 'code'> {
  id: string;
  /** The supplier's identity when the request was sent. */
  identity: string;
  /** The call that is in flight, or else the one to make next. */
  step: 'send' | 'query' | 'repeat';
  sentAt: number;
  /** By steady time. No copy of the request left later than this. */
  lastSentBy: number;
  /** False if only one copy can have left. Format 1 does not say. */
  wasRepeated?: boolean;
  queries: number;
  /** When the latest query was claimed, by steady time, and in which epoch. */
  asked?: { at: number; epoch: number };
  /** Its latest call got no clear answer. */
  didLastCallFail?: boolean;
  /** The supplier charged it and gave card codes, although the product delivers none. */
  hasCards?: boolean;
  /** An operator had it asked for although the supplier's identity has changed. */
  mayAskElsewhere?: boolean;
  supplierOrderId?: string;
  /** These two are for the whole quantity: as the supplier reported it, and as configured. */
  costFen?: number;
  expectedCostFen?: number;
  /** Why it went to this supplier. It is kept only until the history has it. */
  routing?: Reason;
  /** It is for cards of our own stock. */
  isStock?: true;
  /** How many cards are stored for it. */
  cardCount?: number;
}

export function freshProgress(steadyNow: number, { deadlineMs, timeLimit }: Terms): Progress {
  return {
    deadlineAt: Math.min(steadyNow + deadlineMs, timeLimit?.sendBy ?? Infinity),
    wasInDoubt: undefined,
    declinedRounds: 0,
    round: { tried: [], wasDeclined: false },
    hold: undefined,
    callbacks: 0,
    didLastCallbackFail: false,
    lockedOutAt: undefined,
  };
}

/** On Node 20, adding a key after a spread costs many times what `Object.assign` does. */
export function revised(order: Order, progress: Partial<Progress>, status = order.status): Order {
  return { ...order, status, progress: Object.assign({}, order.progress, progress) };
}

export function openRequestOf({ id, progress }: Order): SupplierRequest {
  if (!progress.request) throw new Error(`order ${id} is CHARGING without a request`);
  return progress.request;
}

/** The lifecycle stores a failure, and intake a refusal. */
export function whyFailed({ terms, progress }: Order): Reason | null {
  return progress.failure ? { code: progress.failure } : whyRefused(terms);
}

export function whyRefused({ exceeded, refusal }: Terms): Reason | null {
  if (exceeded) return { code: `over-${exceeded}` };
  return refusal ? { code: refusal } : null;
}
