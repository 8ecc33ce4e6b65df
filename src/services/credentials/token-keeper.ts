import pLimit from 'p-limit';
import type { TokenStore } from '../../adapters/store/credentials/token-store.js';
import type { TokenAnswer, TokenSource } from '../../domain/credentials/access-token.js';
import { afterAnswer, isDue, isLeased, type Urgency } from '../../domain/credentials/renewal.js';
import {
  heldToken,
  withChain,
  withChainOf,
  type HeldToken,
  type TokenChain,
} from '../../domain/credentials/token-chain.js';
import { platformDestination } from '../../domain/orders/destination.js';
import type { Runtime } from '../../engine/runner.js';
import { messageOf } from '../../lib/errors.js';
import { newId } from '../../lib/ids.js';
import { sleep } from '../../lib/time/clock.js';
import type { Setup } from '../operations/context.js';
import { requestToken, secretsIn } from './token-request.js';

const LOOK_AGAIN_MS = 100;
const STORE_AGAIN_MS = 250;

export interface RenewalRequest {
  urgency: Urgency;
  /** The access token that a callback found expired. */
  rejected?: string;
  /** Only notes what was found. */
  mustNotAsk?: boolean;
}

/** One platform's token in this process: holds it, and renews it under a lease that all processes share. */
export class TokenKeeper {
  held!: HeldToken;
  /** Those of the token that is held, and of the one before it. */
  secrets: string[] = [];
  /** Goes up whenever this process learns something that a read which began earlier may not show. */
  version = 0;
  state: 'running' | 'draining' | 'stopped' = 'running';
  private chains: TokenChain[] = [];
  private readonly turns = pLimit(1);

  constructor(
    readonly platform: string,
    private source: TokenSource,
    private setup: Setup,
    private readonly store: TokenStore,
    private readonly runtime: Runtime,
  ) {
    this.hold([]);
  }

  get isBusy(): boolean {
    return this.turns.activeCount + this.turns.pendingCount > 0;
  }

  get canRenew(): boolean {
    return this.setup.renewablePlatforms?.has(this.platform) === true;
  }

  configure(source: TokenSource, setup: Setup): void {
    [this.source, this.setup] = [source, setup];
    this.hold(this.chains);
  }

  hold(chains: TokenChain[]): void {
    const before = (this.held as HeldToken | undefined)?.token;
    this.chains = chains;
    this.held = heldToken(this.source, chains, this.runtime.clock.now());
    const isNew = this.held.token?.accessToken !== before?.accessToken;
    if (isNew) this.secrets = [...secretsIn(this.held.token), ...secretsIn(before)];
    this.setup.redactor.addShortLived(this.secrets);
    if (isNew) this.probeAtOnce();
  }

  /** True if this process asked the platform. If another is asking, it waits for that one's answer instead. */
  renew(request: RenewalRequest): Promise<boolean> {
    return this.inTurn(async () => {
      let { urgency } = request;
      while (this.state === 'running') {
        const { source, setup } = this;
        const turn = await this.takeLease(source, { ...request, urgency });
        if (turn === 'not-due') break;
        if (turn !== 'taken') {
          await this.record(
            turn,
            await requestToken(setup, this.platform, turn.token, () => this.runtime.clock.now()),
          );
          return true;
        }
        urgency = 'when-due';
        await sleep(this.runtime.clock, LOOK_AGAIN_MS);
      }
      return false;
    });
  }

  /** The platform took a token that it had turned down. */
  noteAccepted(accessToken: string | undefined): Promise<void> {
    return this.inTurn(async () => {
      if (!this.held.chain.isRejected) return;
      const { chains } = await this.store.revise(this.platform, (stored, { now }) => {
        const { chain, token } = heldToken(this.source, stored, now);
        const isSame = token?.accessToken === accessToken;
        return { chains: isSame ? withChain({ ...chain, isRejected: undefined }, stored) : stored };
      });
      this.hold(chains);
    });
  }

  untilIdle(): Promise<void> {
    return this.turns(() => undefined);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.turns(() => work().finally(() => this.version++));
  }

  private async takeLease(
    source: TokenSource,
    { urgency, rejected, mustNotAsk }: RenewalRequest,
  ): Promise<HeldToken | 'not-due' | 'taken'> {
    const { canRenew, setup, runtime } = this;
    const { chains, turn } = await this.store.revise(this.platform, (stored, { now, trust }) => {
      const all = withChainOf(source, stored, now, canRenew);
      const { token, chain: found } = heldToken(source, all, now);
      const chain = rejected && rejected === token?.accessToken ? { ...found, isRejected: true } : found;
      const unleased = withChain(chain, all);
      // A stopped database may be a backup or an old copy, and a renewal there would void the live one's pair.
      if (!canRenew || mustNotAsk || trust.isHalted || !isDue({ chain, token }, now, urgency))
        return { chains: unleased, turn: 'not-due' as const };
      if (isLeased(chain, now)) return { chains: unleased, turn: 'taken' as const };
      const lease = { id: newId(now, runtime.random), from: now, until: now + setup.config.leaseMs };
      const leased = { ...chain, lease };
      return { chains: withChain(leased, all), turn: { chain: leased, token } };
    });
    this.hold(chains);
    return turn;
  }

  /** A new pair may be the only one that works, so it is used at once, and held for as long as the database is away. */
  private async record(asked: HeldToken, answer: TokenAnswer): Promise<void> {
    const { platform } = this;
    const { clock, log } = this.runtime;
    const apply = (chains: TokenChain[], { now }: { now: number }): { chains: TokenChain[] } => {
      const chain = chains.find(({ id }) => id === asked.chain.id);
      const changed = afterAnswer(chain ?? asked.chain, asked, answer, now);
      return { chains: chain ? withChain(changed, chains) : [...chains, changed] };
    };
    this.hold(apply(this.chains, { now: clock.now() }).chains);
    if (answer.status !== 'issued')
      log.warn(
        { platform, answer: answer.status, cause: answer.message },
        'could not renew the access token',
      );
    else if (answer.token.accessToken !== asked.token?.accessToken)
      log.info({ platform, expiresAt: answer.token.expiresAt }, 'renewed the access token');

    for (let tries = 1; this.state !== 'stopped'; tries++) {
      try {
        this.hold((await this.store.revise(platform, apply)).chains);
        return;
      } catch (error) {
        if (answer.status !== 'issued') throw error;
        if (tries === 1)
          log.warn({ platform, cause: messageOf(error) }, 'a new access token is not stored yet');
        await sleep(clock, STORE_AGAIN_MS);
      }
    }
    log.error({ platform }, 'a new access token was never stored');
  }

  /** Like new settings, a new token may be the cure for an open breaker. */
  private probeAtOnce(): void {
    const destination = platformDestination(this.platform);
    const limits = this.setup.limits.get(destination);
    if (limits) this.runtime.destinations.get(destination).gate.configure(limits);
  }
}
