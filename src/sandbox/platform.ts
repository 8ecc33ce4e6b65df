import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../lib/http/inbound.js';
import { Party, type Exchange, type Submission } from './party.js';

export interface SandboxOrder {
  outOrderId: string;
  product: string;
  /** An order for cards has none. */
  account?: string;
  quantity?: number;
  /** For platforms that say what they pay. */
  priceFen?: number;
}

export type Verdict = 'accepted' | 'refused' | 'send-again';

const MAX_SENDS = 50;
const SEND_AGAIN_MS = 200;

/** A platform's side of an order, whichever protocol it speaks. */
export abstract class SandboxPlatform extends Party {
  protected readonly role = 'platform';

  abstract submission(order: SandboxOrder): Submission;

  protected abstract verdictOf(httpStatus: number, text: string): Verdict;

  /** The secrets of the cards in an answer, for a platform that takes cards. */
  secretsIn?(text: string): string[] | undefined;

  /** Sends an order, again if it is asked to or hears nothing, up to a limit. */
  async place(budanUrl: string, order: SandboxOrder): Promise<Verdict> {
    for (let sends = 1; ; sends++) {
      const verdict = await this.sendOnce(budanUrl, order).catch((): Verdict => 'send-again');
      if (verdict !== 'send-again' || sends === MAX_SENDS) return verdict;
      await sleep(SEND_AGAIN_MS);
    }
  }

  /** A callback that is authentic. `reply` is told whether the result was taken. */
  protected callback(
    outOrderId: string,
    result: 'succeeded' | 'failed',
    reply: (isTaken: boolean) => Reply,
    secrets?: string[],
  ): Exchange {
    const answer: Exchange['answer'] = (fault) => {
      if (fault !== 'refuse') this.ledger.recordResult({ platform: this.name, outOrderId }, result, secrets);
      return reply(fault !== 'refuse');
    };
    return { kind: 'callback', subject: outOrderId, answer };
  }

  async sendOnce(budanUrl: string, order: SandboxOrder): Promise<Verdict> {
    const { httpStatus, text } = await this.post(budanUrl, this.submission(order));
    const verdict = this.verdictOf(httpStatus, text);
    const sale = {
      platform: this.name,
      outOrderId: order.outOrderId,
      account: order.account ?? '',
      quantity: order.quantity,
    };
    if (verdict !== 'send-again') this.ledger.recordAcknowledgement(sale);
    // A platform refunds what is refused.
    if (verdict === 'refused') this.ledger.recordResult(sale, 'failed');
    const secrets = verdict === 'accepted' ? this.secretsIn?.(text) : undefined;
    if (secrets) this.ledger.recordResult(sale, 'succeeded', secrets);
    return verdict;
  }
}
