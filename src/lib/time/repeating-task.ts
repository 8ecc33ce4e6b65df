import type { CancelTimer, Clock } from './clock.js';

/** Work that repeats until stopped, and never overlaps itself. */
export class RepeatingTask {
  private cancelTimer: CancelTimer | undefined;
  private running: Promise<void> | undefined;
  private isStopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly gapMs: number,
    private readonly work: () => Promise<unknown>,
    private readonly onError: (error: unknown) => void,
  ) {}

  startAfter(delayMs: number): this {
    if (!this.isStopped)
      this.cancelTimer = this.clock.after(delayMs, () => void (this.running = this.runOnce()));
    return this;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.cancelTimer?.();
    await this.running;
  }

  private async runOnce(): Promise<void> {
    await this.work().catch(this.onError);
    this.startAfter(this.gapMs);
  }
}
