import { hash } from 'node:crypto';
import type { Reply } from '../lib/http/inbound.js';
import type { Fault } from './faults.js';
import { Party, type Exchange, type Submission } from './party.js';

interface Card {
  number: string;
  secret: string;
  expiresAt: string;
}

export interface Booking {
  requestId: string;
  supplierOrderId: string;
  account: string;
  costFen: number;
  outcome: 'charged' | 'failed';
  bookedAt: number;
  /** Until then it is reported as pending. */
  knownAt: number;
  /** Of an order for cards that was charged. */
  cards?: Card[];
}

export type Refusal = 'decline' | 'bad-account' | 'no-balance';

const DISCOUNT = 0.99;

/** A supplier's books, whichever protocol it speaks. */
export abstract class SandboxSupplier extends Party {
  balanceFen = 10_000_000_000;
  /** How long a request stays pending. */
  pendingMs = 0;
  readonly bookings = new Map<string, Booking>();

  protected readonly role = 'supplier';
  private cardsIssued = 0;

  /** What it posts to say that a request has come to its end. */
  abstract notification(booking: Booking): Submission;

  /** Charges the account, or issues `cardCount` cards, unless it refuses. Whether a repeat gets this far is up to the protocol. */
  protected book(
    requestId: string,
    account: string,
    faceValueFen: number,
    fault: Fault | undefined,
    cardCount?: number,
  ): Booking | Refusal {
    const costFen = Math.round(faceValueFen * DISCOUNT) * (cardCount ?? 1);
    if (fault === 'decline' || fault === 'bad-account' || fault === 'no-balance') return fault;
    if (costFen > this.balanceFen) return 'no-balance';

    const supplierOrderId = `${this.name.toUpperCase()}-${100_001 + this.bookings.size}`;
    const outcome = fault === 'fail-later' ? 'failed' : 'charged';
    const booking: Booking = {
      requestId,
      supplierOrderId,
      account,
      costFen,
      outcome,
      bookedAt: Date.now(),
      knownAt: Date.now() + this.pendingMs,
    };
    this.bookings.set(requestId, booking);
    if (outcome === 'charged') {
      this.balanceFen -= costFen;
      if (cardCount === undefined) this.ledger.recordCharge({ supplier: this.name, requestId, account });
      else booking.cards = this.issueCards(requestId, cardCount);
    }
    return booking;
  }

  protected stateOf({ outcome, knownAt }: Booking): 'pending' | Booking['outcome'] {
    return Date.now() < knownAt ? 'pending' : outcome;
  }

  /** A query carries only the request id, but scripts go by account. */
  protected queryFor(requestId: string, answer: () => Reply): Exchange {
    return { kind: 'query', subject: this.firstCalls.get(requestId)?.subject ?? '', requestId, answer };
  }

  protected chargeOf(account: string, requestId: string, answer: Exchange['answer']): Exchange {
    return { kind: 'charge', subject: account || requestId, requestId, answer };
  }

  private issueCards(requestId: string, count: number): Card[] {
    const cards = Array.from({ length: count }, () => {
      const serial = ++this.cardsIssued;
      const secret = hash('sha256', `${this.name} ${requestId} ${serial}`).slice(0, 16).toUpperCase();
      return { number: `0088${String(serial).padStart(16, '0')}`, secret, expiresAt: '2099-12-31' };
    });
    this.ledger.recordCards({ supplier: this.name, requestId, secrets: cards.map(({ secret }) => secret) });
    return cards;
  }
}
