// What the rules need of a supplier.
import type { CallContext } from '../../engine/pool/call-context.js';
import type { Card } from './card.js';
import type { OrderData } from './order-data.js';

export interface ChargeRequest {
  /** 32 capital letters and digits. A repeated send has the same id. */
  requestId: string;
  platform: string;
  outOrderId: string;
  /** The supplier's code for the product. */
  product: string;
  account: string;
  quantity: number;
  faceValueFen?: number;
  data?: OrderData;
  /** What the whole order may cost at most, for a supplier that can be told so. */
  maxCostFen?: number;
  /** The goods are card codes, and there may be no account. */
  wantsCards?: true;
}

/** What a supplier's request cannot do without, and what it cannot say. */
export interface SupplyLimits {
  needsFaceValue: boolean;
  /** Its request names no quantity, so it cannot fill one above 1. */
  isSingleUnit: boolean;
}

/** Another supplier may serve it; this supplier can serve nobody for now; nobody can serve it. */
export type DeclineReason = 'try-another' | 'unavailable' | 'final';

export type SupplierAnswer = {
  message?: string;
  /** The same in words that quote no answer, such as an error code. For an order of cards, it replaces `message`. */
  summary?: string;
  supplierOrderId?: string;
  costFen?: number;
  /** The supplier asked not to be called for this long. */
  retryAfterMs?: number;
  /** With `charged`, if the request wants them: all of the order's cards. */
  cards?: Card[];
  /** budan puts these two in the place of `cards`: how many it has stored, or that it had not asked for any. */
  cardCount?: number;
  hasCards?: boolean;
} & (
  | { status: 'charged' | 'pending' }
  /** This request will never be charged. */
  | { status: 'declined'; reason: DeclineReason }
  /** To a query only: the supplier has not seen the request id. */
  | { status: 'not-found' }
  /** Certainly nothing left this machine. */
  | { status: 'not-sent' }
  /** `isWorking`: a query got a proper reply that we cannot read. That is no sign of an outage. */
  | { status: 'unknown'; isWorking?: boolean }
);

/** Asks for one page of the requests of a day. */
export interface ListQuery {
  /** As `YYYY-MM-DD`, in the configured time zone. */
  day: string;
  /** Its first and last millisecond. */
  from: number;
  until: number;
  /** From 1. */
  page: number;
  /** How many rows the pages before it had. */
  offset: number;
}

export interface ListedRequest {
  requestId: string;
  /** One row of the day that is `unknown` fails the whole day. */
  status: 'charged' | 'failed' | 'pending' | 'unknown';
  costFen?: number;
  supplierOrderId?: string;
  /** When the supplier took it. With this, the rows of other days are left out. */
  at?: number;
}

export interface ListPage {
  rows: ListedRequest[];
  /** Of the whole list. With neither, it ends at the first page with no rows. */
  pageCount?: number;
  rowCount?: number;
}

/** A `problem` is shown to a person, so it must quote no answer. */
export type ListAnswer = ListPage | { problem: string };

/** Anything thrown counts as `unknown`. */
export interface Supplier {
  charge(request: ChargeRequest, call: CallContext): Promise<SupplierAnswer>;
  query?(request: ChargeRequest, call: CallContext): Promise<SupplierAnswer>;
  /** What is left in our account, in fen. */
  balance?(call: CallContext): Promise<number>;
  list?(query: ListQuery, call: CallContext): Promise<ListAnswer>;
}

/** What a supplier's adapter makes of a notification. */
export type NotificationReading =
  | {
      status: 'authentic';
      requestId: string;
      /** What the supplier says became of the request, if it says. It never settles an order. */
      claim?: SupplierAnswer['status'];
      /** The answer that the vendor expects: a text, or an object to send as JSON. */
      reply?: string | object;
    }
  /** `signedText` goes to the log, so that a person can compare it with the vendor's. */
  | { status: 'refused'; signedText?: string };
