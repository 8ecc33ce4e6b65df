import { z } from 'zod';
import { numberAsText } from '../input/fields.js';
import { MAX_FEN, yuanAsFen } from '../input/money.js';
import type { CallContext } from '../pool/call-context.js';
import type { Route } from '../wire/inbound.js';
import type { NotificationDesk } from './notification.js';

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
}

/** Another supplier may serve it; this supplier can serve nobody for now; nobody can serve it. */
export type DeclineReason = 'try-another' | 'unavailable' | 'final';

export type SupplierAnswer = {
  message?: string;
  supplierOrderId?: string;
  costFen?: number;
  /** The supplier asked not to be called for this long. */
  retryAfterMs?: number;
  /** The answer held `cards`. They are secrets that budan has no way to deliver, so only this mark is kept. */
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

/** Anything thrown counts as `unknown`. */
export interface Supplier {
  charge(request: ChargeRequest, call: CallContext): Promise<SupplierAnswer>;
  query?(request: ChargeRequest, call: CallContext): Promise<SupplierAnswer>;
  /** What is left in our account, in fen. */
  balance?(call: CallContext): Promise<number>;
}

/** One `type` of the configuration's suppliers. */
export interface SupplierType<Settings> {
  settings: z.ZodType<Settings>;
  /** It charges one face value per request, so it needs one and cannot fill a quantity above 1. */
  sellsPhoneCredit: boolean;
  /** It never runs one request id twice, even after that request failed. */
  deduplicates(settings: Settings): boolean;
  /** Whose books a request is in. If this changes, what the supplier says of older requests proves nothing. */
  identity(settings: Settings): string;
  secrets(settings: Settings): string[];
  connect(settings: Settings, directory: string): Supplier | Promise<Supplier>;
  /** Served under `/suppliers/NAME`. */
  notifications(settings: Settings, desk: NotificationDesk): Route;
}

/** For types that can tell their balance. */
export const lowBalanceYuan = yuanAsFen.transform((fen) => fen / 100).optional();

export function isLowBalance(
  balanceFen: number,
  settings: { type: string; lowBalanceYuan?: number } | undefined,
): boolean {
  return balanceFen <= 0 || balanceFen / 100 < (settings?.lowBalanceYuan ?? 0);
}

/** A malformed detail is dropped: it must not hide that the account was charged. */
const detail = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);

export const answerDetails = {
  message: detail(z.string()),
  retryAfterMs: detail(z.number().positive()),
};

const supplierDetails = {
  ...answerDetails,
  supplierOrderId: detail(z.preprocess(numberAsText, z.string())),
  costFen: detail(z.int().min(0).max(MAX_FEN)),
};

const charged = z
  .object({
    status: z.literal('charged'),
    cards: z.unknown().optional(),
    hasCards: detail(z.boolean()),
    ...supplierDetails,
  })
  .transform(({ cards, ...answer }) =>
    [cards].flat().some(Boolean) ? { ...answer, hasCards: true } : answer,
  );

export const supplierAnswer: z.ZodType<SupplierAnswer> = z.discriminatedUnion('status', [
  charged,
  z.object({
    status: z.enum(['pending', 'not-found', 'not-sent']),
    ...supplierDetails,
  }),
  z.object({ status: z.literal('unknown'), isWorking: detail(z.boolean()), ...supplierDetails }),
  z.object({
    status: z.literal('declined'),
    reason: z.enum(['try-another', 'unavailable', 'final']),
    ...supplierDetails,
  }),
]);
