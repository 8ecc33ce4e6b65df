/** For how long an answer shows what a destination can take. */
const PROOF_MS = 1000;

/**
 * Lets new work into flight only as answers come back, as TCP's slow start does. Whatever is sent to a
 * destination that hangs is in doubt, so it must not be given every free slot before the first call times out.
 */
export class SendWindow {
  private inFlight = 0;
  /** The most calls that were in flight when one of them was lately answered. */
  private proof = { inFlight: 0, at: -Infinity };

  /** `unproven` calls may be in flight with no answer at all. */
  allowance(now: number, unproven: number): number {
    return Math.max(0, unproven + 2 * this.provenAt(now) - this.inFlight);
  }

  enter(): void {
    this.inFlight++;
  }

  leave(wasAnswered: boolean, now: number): void {
    if (wasAnswered && this.inFlight >= this.provenAt(now)) this.proof = { inFlight: this.inFlight, at: now };
    this.inFlight--;
  }

  private provenAt(now: number): number {
    return now - this.proof.at < PROOF_MS ? this.proof.inFlight : 0;
  }
}
