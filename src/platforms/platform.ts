import { z } from 'zod';
import type { Admission, BarredAs, IncomingOrder, Lookup } from '../orders/admission.js';
import type { CallContext } from '../pool/call-context.js';
import { answerDetails } from '../suppliers/supplier.js';
import type { InboundRequest, Route } from '../wire/inbound.js';
import { unexplained, type Response } from '../wire/outbound.js';

/** What a platform is told about a finished order. */
export interface OrderResult {
  orderId: string;
  outOrderId: string;
  /** The platform's code for the product. */
  product: string;
  account: string;
  quantity: number;
  succeeded: boolean;
  /** When the result became known, in epoch milliseconds. */
  settledAt: number;
  supplierOrderId?: string;
  /** Why it failed, in words that a buyer may see. */
  failure?: Failure;
}

export type Failure =
  'account-declined' | 'retries-spent' | 'deadline-passed' | 'cancelled' | 'charge-failed';

export interface CallbackAnswer {
  /** `rejected` is about this callback; `unavailable` means that all will fail until a person acts. */
  status: 'delivered' | 'rejected' | 'unavailable' | 'not-sent' | 'unknown';
  message?: string;
  /** The platform asked not to be called for this long. */
  retryAfterMs?: number;
}

export const callbackAnswer: z.ZodType<CallbackAnswer> = z.object({
  status: z.enum(['delivered', 'rejected', 'unavailable', 'not-sent', 'unknown']),
  ...answerDetails,
});

export interface Platform {
  notify(result: OrderResult, call: CallContext): Promise<CallbackAnswer>;
}

/** Intake as one platform's routes see it. Each call answers in time, and none rejects. */
export interface OrderDesk {
  submit(order: IncomingOrder, request: InboundRequest): Promise<Admission>;
  find(outOrderId: string): Promise<Lookup>;
  /** Like `find`, but first stores an unknown number as failed, so that it can never be charged. */
  bar(outOrderId: string, refusal: BarredAs, request: InboundRequest): Promise<Lookup>;
}

/** One `type` of the configuration's platforms. */
export interface PlatformType<Settings> {
  settings: z.ZodType<Settings>;
  secrets(settings: Settings): string[];
  /** Served under `/platforms/NAME`. */
  routes(settings: Settings, desk: OrderDesk): Route[];
  connect(settings: Settings): Platform;
}

/** A callback's answer that is neither a success nor an error of the platform's protocol. */
export function undelivered(response: Response): CallbackAnswer {
  if (response.httpStatus === 401) return { ...unexplained(response), status: 'unavailable' };
  const isAboutThisCallback = response.httpStatus >= 400 && response.httpStatus < 500;
  return { ...unexplained(response), ...(isAboutThisCallback && { status: 'rejected' }) };
}
