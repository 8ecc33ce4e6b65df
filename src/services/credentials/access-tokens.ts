import type { TokenStore } from '../../adapters/store/credentials/token-store.js';
import { isDue, isLeased, type Urgency } from '../../domain/credentials/renewal.js';
import { tokenStatusOf } from '../../domain/alerts/token-status.js';
import { platformDestination } from '../../domain/orders/destination.js';
import type { TokenStatus } from '../../domain/views/status.js';
import type { Runtime } from '../../engine/runner.js';
import { within } from '../../lib/time/clock.js';
import type { Setup } from '../operations/context.js';
import { TokenKeeper } from './token-keeper.js';
import { tokenSourcesOf } from './token-sources.js';

/** How soon every process has a token that another renewed. */
export const TOKEN_SYNC_MS = 500;

export interface ObtainedToken {
  /** Undefined if none is held. */
  accessToken: string | undefined;
  /** Whether this call asked the platform. */
  wasAsked: boolean;
  /** Its `failure` has the words of a renewal that failed. */
  status: TokenStatus;
}

/** The access tokens of all platforms, as this process knows them. */
export class AccessTokens {
  /** Also of platforms that have left the configuration, since a renewal may still be under way. */
  private readonly keepers = new Map<string, TokenKeeper>();
  private configured = new Map<string, TokenKeeper>();
  /** Those that have not compared their settings with the database since a start or a reload. */
  private unsettled = new Set<TokenKeeper>();
  private readonly replacements = new Map<string, Promise<unknown>>();

  constructor(
    private readonly setup: () => Setup,
    private readonly store: TokenStore,
    private readonly runtime: Runtime,
  ) {
    this.configure();
  }

  get platforms(): string[] {
    return [...this.configured.keys()];
  }

  /** From memory. Undefined for a platform that needs no token. */
  keeperOf(platform: string): Pick<TokenKeeper, 'held' | 'secrets'> | undefined {
    return this.configured.get(platform);
  }

  /** Takes up the current setup. */
  configure(): void {
    const setup = this.setup();
    this.configured = new Map();
    for (const [platform, source] of tokenSourcesOf(setup.config)) {
      const keeper =
        this.keepers.get(platform) ?? new TokenKeeper(platform, source, setup, this.store, this.runtime);
      keeper.configure(source, setup);
      this.keepers.set(platform, keeper);
      this.configured.set(platform, keeper);
    }
    this.unsettled = new Set(this.configured.values());
  }

  /** Picks up what other processes have stored. */
  async sync(): Promise<void> {
    if (this.configured.size === 0) return;
    const versions = new Map([...this.configured.values()].map((keeper) => [keeper, keeper.version]));
    const stored = await this.store.all();
    for (const [keeper, version] of versions) {
      if (!keeper.isBusy && keeper.version === version) keeper.hold(stored.get(keeper.platform) ?? []);
    }
  }

  /** A beat of the job. It goes to the database only for a token that is due, and waits for no platform. */
  renewDue(onError: (error: unknown) => void): void {
    const now = this.runtime.clock.now();
    for (const keeper of this.configured.values()) {
      const { held, canRenew, platform } = keeper;
      if (keeper.isBusy || this.isPaused(platform)) continue;
      // New settings may hold the cure for a failure, so they do not wait out its backoff.
      const isUnsettled = this.unsettled.has(keeper);
      if (!isUnsettled && !(canRenew && isDue(held, now, 'when-due') && !isLeased(held.chain, now))) continue;
      this.unsettled.delete(keeper);
      keeper.renew({ urgency: isUnsettled ? 'unless-good' : 'when-due' }).catch((error: unknown) => {
        if (isUnsettled) this.unsettled.add(keeper);
        onError(error);
      });
    }
  }

  /** A platform's token, renewed first if that is due or failed last time. Undefined if the platform needs none. */
  async obtain(platform: string, urgency: Urgency = 'unless-good'): Promise<ObtainedToken | undefined> {
    const keeper = this.configured.get(platform);
    if (!keeper) return undefined;
    const wasAsked = await keeper.renew({ urgency });
    const status = tokenStatusOf(platform, keeper.held, this.runtime.clock.now());
    return { accessToken: keeper.held.token?.accessToken, wasAsked, status };
  }

  /** For a callback that has no token, or found it expired. Resolves when there is another, or none is to be had. Never rejects. */
  async replace(platform: string, rejected: string | undefined): Promise<void> {
    const keeper = this.configured.get(platform);
    if (!keeper || keeper.held.token?.accessToken !== rejected) return;
    const key = JSON.stringify([platform, rejected]);
    if (!this.replacements.has(key)) {
      const renewal = keeper.renew({ urgency: 'when-due', rejected, mustNotAsk: this.isPaused(platform) });
      this.replacements.set(
        key,
        renewal.catch(this.noteOutage).finally(() => this.replacements.delete(key)),
      );
    }
    await this.replacements.get(key);
  }

  noteAccepted(platform: string, accessToken: string | undefined): void {
    this.configured.get(platform)?.noteAccepted(accessToken).catch(this.noteOutage);
  }

  /** Begins no more renewals, and waits for those under way to be stored. False if one could not be. */
  async stop(): Promise<boolean> {
    const keepers = [...this.keepers.values()];
    for (const keeper of keepers) if (keeper.state === 'running') keeper.state = 'draining';
    const idle = Promise.all(keepers.map((keeper) => keeper.untilIdle())).then(() => true);
    const wasDrained = await within(this.runtime.clock, this.setup().config.leaseMs, idle, () => false);
    for (const keeper of keepers) keeper.state = 'stopped';
    return wasDrained;
  }

  private isPaused(platform: string): boolean {
    return this.runtime.destinations.isPaused(platformDestination(platform));
  }

  /** The guard reports an outage, and the next callback brings the matter up again. */
  private readonly noteOutage = (err: unknown): void =>
    this.runtime.log.debug({ err }, 'could not store what a callback found of its token');
}
