import { messageOf } from '../lib/errors.js';
import { BudanError, NeedsPersonError } from './errors.js';
import { toJson } from './json.js';
import { Redaction } from './redaction.js';
import type { Reporter } from './reporter.js';
import type { Transport } from './transport.js';

const EXTENSIONS_PER_LEASE = 3;
const MAX_ERROR_LENGTH = 2000;

/** One pulled message's lease: kept up until the message is confirmed or failed. Nothing here rejects. */
export class Lease {
  private readonly lost = new AbortController();
  private readonly extending: NodeJS.Timeout;
  private readonly running: NodeJS.Timeout;
  private hasEnded = false;

  constructor(
    private readonly transport: Transport,
    private readonly message: { id: string; receipt: string; leaseMs: number },
    private readonly reporter: Reporter,
  ) {
    this.extending = setInterval(() => void this.extend(), message.leaseMs / EXTENSIONS_PER_LEASE);
    this.running = setTimeout(() => this.lose(), message.leaseMs);
  }

  get signal(): AbortSignal {
    return this.lost.signal;
  }

  /** The result is only for people to read, so one that is too large or not JSON must not fail the message. */
  confirm(result: unknown): Promise<void> {
    return this.end('confirm', { result: new Redaction().show(result) });
  }

  fail(error: unknown): Promise<void> {
    return this.end('fail', {
      error: new Redaction().describe(error).slice(0, MAX_ERROR_LENGTH),
      park: error instanceof NeedsPersonError,
    });
  }

  private async extend(): Promise<void> {
    try {
      await this.transport.post('/messages/extend', toJson({ receipt: this.message.receipt }));
      if (!this.hasEnded) this.running.refresh();
    } catch (error) {
      if ((error as BudanError).status === 409 && !this.hasEnded) this.lose();
    }
  }

  private lose(): void {
    clearInterval(this.extending);
    this.lost.abort(new BudanError(`the lease on message ${this.message.id} was lost`));
  }

  private async end(action: 'confirm' | 'fail', details: object): Promise<void> {
    const { id, receipt, leaseMs } = this.message;
    this.hasEnded = true;
    clearInterval(this.extending);
    clearTimeout(this.running);
    try {
      await this.transport.insist(`/messages/${action}`, toJson({ receipt, ...details }), leaseMs);
    } catch (error) {
      const cause = `could not ${action} message ${id}, so it may come again or be parked: ${messageOf(error)}`;
      this.reporter.report(new BudanError(cause, (error as BudanError).status));
    }
  }
}
