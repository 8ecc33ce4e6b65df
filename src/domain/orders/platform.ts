// What the rules need of a platform.
import type { CallContext } from '../../engine/pool/call-context.js';
import type { AccessToken, TokenAnswer } from '../credentials/access-token.js';
import type { Card } from './card.js';

/** What a platform is told about a finished order. */
export interface OrderResult {
  orderId: string;
  outOrderId: string;
  /** The platform's code for the product. */
  product: string;
  account: string;
  quantity: number;
  /** As the order gave it on arrival. An imported order has none. */
  echo?: Record<string, string>;
  /** It is an order for cards, whatever its result. */
  isForCards?: true;
  succeeded: boolean;
  /** When the result became known, in epoch milliseconds. */
  settledAt: number;
  supplierOrderId?: string;
  /** Of an order for cards that succeeded. They are the same in every callback. */
  cards?: Card[];
  /** Only for a platform that sets `reversals`: this callback says that the supplier took the charge back, at this time. */
  reversedAt?: number;
  /** Why it failed, in words that a buyer may see. */
  failure?: Failure;
}

export type Failure =
  | 'account-declined'
  | 'retries-spent'
  | 'test-declined'
  | 'deadline-passed'
  | 'cancelled'
  | 'platform-cancelled'
  | 'charge-failed';

export interface CallbackAnswer {
  /** `rejected` is about this callback; `unavailable` means that all will fail until a person acts. */
  status: 'delivered' | 'rejected' | 'unavailable' | 'not-sent' | 'unknown';
  message?: string;
  /** In our own words, and free of codes. Of a callback with cards, this is kept in place of `message`. */
  summary?: string;
  /** The platform asked not to be called for this long. */
  retryAfterMs?: number;
  /** With `unavailable`: the platform turned the access token down, so a new one may help. */
  isTokenExpired?: boolean;
}

export interface CredentialsAnswer {
  areAccepted: boolean;
  message?: string;
}

export interface Platform {
  notify(result: OrderResult, call: CallContext): Promise<CallbackAnswer>;
  /** Gets a new token, which later calls find in `call.accessToken`. `current` is null if budan holds none. */
  renewToken?(current: AccessToken | null, call: CallContext): Promise<TokenAnswer>;
  /** For `budan check`: makes a call that changes nothing. */
  checkCredentials?(call: CallContext): Promise<CredentialsAnswer>;
}
