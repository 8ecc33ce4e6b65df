import { hasBearerToken, jsonReply, readJson, UNAUTHORIZED, type Reply } from '../lib/http/inbound.js';
import type { Exchange, PartyRequest, Submission } from './party.js';
import { SandboxSupplier, type Booking, type Refusal } from './supplier.js';

const TOKEN = 'sandbox-supplier-token';
const FACE_VALUE_FEN = 5000;
const REASONS: Record<Refusal, string> = {
  decline: 'try-another',
  'bad-account': 'final',
  'no-balance': 'unavailable',
};

interface Charge {
  requestId: string;
  account: string;
  product: string;
  quantity: number;
}

/** Speaks budan's own supplier protocol. */
export class HttpSupplier extends SandboxSupplier {
  /** If false, it charges a repeated request id again. */
  deduplicates = false;
  private readonly refusals = new Map<string, Refusal>();

  get settings(): Record<string, string> {
    return { type: 'http', baseUrl: this.url, token: TOKEN, deduplicates: String(this.deduplicates) };
  }

  notification({ requestId }: Booking): Submission {
    return {
      path: '/notify',
      headers: { authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ requestId }),
    };
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    if (!hasBearerToken(request.headers, [TOKEN])) return UNAUTHORIZED;
    if (request.path === '/charges') return this.charge(readJson(request) as Charge);
    const requestId = request.path.slice('/charges/'.length);
    return this.queryFor(requestId, () => this.report(this.recall(requestId)));
  }

  private charge({ requestId, account, product, quantity }: Charge): Exchange {
    // The protocol does not mark an order for cards.
    const cardCount = product.startsWith('card') ? quantity : undefined;
    return this.chargeOf(account, requestId, (fault) => {
      const known = this.deduplicates ? this.recall(requestId) : undefined;
      const result = known ?? this.book(requestId, account, FACE_VALUE_FEN, fault, cardCount);
      if (typeof result === 'string') this.refusals.set(requestId, result);
      return this.report(result);
    });
  }

  private recall(requestId: string): Booking | Refusal | undefined {
    return this.bookings.get(requestId) ?? this.refusals.get(requestId);
  }

  private report(result: Booking | Refusal | undefined): Reply {
    if (result === undefined) return jsonReply(200, { status: 'not-found' });
    if (typeof result === 'string')
      return jsonReply(200, { status: 'declined', reason: REASONS[result], message: result });
    const { supplierOrderId, costFen, cards } = result;
    const status = this.stateOf(result);
    return jsonReply(
      200,
      status === 'failed'
        ? { status: 'declined', reason: 'try-another' }
        : { status, supplierOrderId, costFen, cards: status === 'charged' ? cards : undefined },
    );
  }
}
