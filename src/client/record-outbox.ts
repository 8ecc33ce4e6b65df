import pLimit from 'p-limit';
import { messageOf } from '../lib/errors.js';
import { systemClock, within } from '../lib/time/clock.js';
import { LostRecordError, type BudanError } from './errors.js';
import type { Reporter } from './reporter.js';
import type { Transport } from './transport.js';

/** A failure may need a re-push, so successes cannot take all the room. */
const MAX_WAITING = { forSuccess: 10_000, forFailure: 20_000 };
const REQUESTS_AT_ONCE = 32;

/** Sends records in the background. Each is either stored or reported. */
export class RecordOutbox {
  private readonly requests = pLimit(REQUESTS_AT_ONCE);
  private readonly expected = new Set<Promise<void>>();
  private lastStoredAt = 0;
  private isServiceAway = false;
  private readonly waiting = new Map<string, Promise<void>>();

  constructor(
    private readonly transport: Transport,
    private readonly patienceMs: number,
    private readonly reporter: Reporter,
  ) {}

  /** Never rejects. */
  async add(record: string, { isFailure }: { isFailure: boolean }): Promise<void> {
    if (this.waiting.size >= (isFailure ? MAX_WAITING.forFailure : MAX_WAITING.forSuccess)) {
      this.reporter.report(new LostRecordError(`${this.waiting.size} others are waiting to be`, record));
      return;
    }
    if (this.waiting.size === 0) process.on('exit', this.reportAll);
    const sending = this.send(record);
    this.waiting.set(record, sending);
    await sending;
  }

  /** For a call that is still running. */
  expect(recording: Promise<void>): void {
    this.expected.add(recording);
    void recording.finally(() => this.expected.delete(recording));
  }

  /** Gives the calls that still run a while to end, and then waits for every record. */
  async flush(): Promise<void> {
    await within(systemClock, this.patienceMs, Promise.all(this.expected), () => []);
    while (this.waiting.size > 0) await Promise.all(this.waiting.values());
  }

  private async send(record: string): Promise<void> {
    const addedAt = systemClock.monotonic();
    try {
      await this.requests(async () => {
        // Time in the queue counts only while nothing gets through.
        const leftMs = Math.max(addedAt, this.lastStoredAt) + this.patienceMs - systemClock.monotonic();
        if (leftMs < 0 && this.isServiceAway) throw new Error('the service is away');
        await this.transport.insist('/messages/record', record, leftMs);
        this.lastStoredAt = systemClock.monotonic();
        this.isServiceAway = false;
      });
    } catch (error) {
      this.isServiceAway = ((error as BudanError).status ?? 503) >= 500;
      this.reporter.report(new LostRecordError(messageOf(error), record));
    }
    this.waiting.delete(record);
    if (this.waiting.size === 0) process.off('exit', this.reportAll);
  }

  private readonly reportAll = (): void => {
    for (const record of this.waiting.keys())
      this.reporter.reportAtExit(new LostRecordError('the process is ending', record));
  };
}
