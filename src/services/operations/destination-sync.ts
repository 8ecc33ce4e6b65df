import {
  BREAKER_REPORT_TTL_MS,
  type DestinationStore,
} from '../../adapters/store/monitoring/destination-store.js';
import type { BreakerTrouble, Destinations } from '../../engine/destinations/destinations.js';
import type { Clock } from '../../lib/time/clock.js';

/** How soon every process obeys a pause. */
export const DESTINATION_SYNC_MS = 250;

/** Brings operators' pauses into this process, and lets operators see its breakers. */
export class DestinationSync {
  private reported = { breakers: '', at: -Infinity };

  constructor(
    private readonly destinations: Destinations,
    private readonly store: DestinationStore,
    private readonly node: string,
    private readonly clock: Clock,
    private readonly routes?: { setPauses(keys: Iterable<string>): void },
  ) {}

  async run(): Promise<void> {
    await this.obeyPauses();
    await this.report(this.destinations.troubledBreakers);
  }

  async obeyPauses(): Promise<void> {
    const paused = new Set((await this.store.pauses()).keys());
    this.routes?.setPauses(paused);
    this.destinations.setPauses(paused);
  }

  /** A process that ends takes its breakers with it. */
  withdraw(): Promise<void> {
    return this.report([]);
  }

  private async report(troubles: BreakerTrouble[]): Promise<void> {
    const report = {
      breakers: troubles.map(({ destination, isOpen }) => `${destination} ${String(isOpen)}`).join(),
      at: this.clock.monotonic(),
    };
    const isAging = troubles.length > 0 && report.at - this.reported.at > BREAKER_REPORT_TTL_MS / 3;
    if (report.breakers === this.reported.breakers && !isAging) return;
    await this.store.reportBreakers(this.node, troubles);
    this.reported = report;
  }
}
