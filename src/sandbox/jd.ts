import type { Submission } from './party.js';
import { SandboxPlatform, type Verdict } from './platform.js';

export const JD_SECRET = 'sandbox-jd-secret';
export const DEFAULT_PRICE_FEN = 4990;

export type JdReading = 'processing' | 'succeeded' | 'failed' | 'ask-again';

/** JD acts on the answers to its orders and queries, as well as on callbacks. */
export abstract class JdPlatform extends SandboxPlatform {
  abstract query(outOrderId: string): Submission;

  /** What JD makes of an answer. It refunds on `failed`. */
  abstract read(text: string): JdReading;

  async poll(budanUrl: string, outOrderId: string): Promise<JdReading> {
    const { text } = await this.post(budanUrl, this.query(outOrderId));
    const reading = this.read(text);
    if (reading === 'succeeded' || reading === 'failed')
      this.ledger.recordResult({ platform: this.name, outOrderId }, reading, this.secretsIn?.(text));
    return reading;
  }

  protected verdictOf(httpStatus: number, text: string): Verdict {
    const reading = httpStatus === 200 ? this.read(text) : 'ask-again';
    if (reading === 'ask-again') return 'send-again';
    return reading === 'failed' ? 'refused' : 'accepted';
  }
}
