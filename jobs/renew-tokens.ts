import { z } from 'zod';
import { tokenStatusOf } from '../src/domain/alerts/token-status.js';
import { isLeased } from '../src/domain/credentials/renewal.js';
import type { Job } from '../src/engine/job.js';
import { identifier, switchedOn } from '../src/lib/input/fields.js';
import { warnThrottled } from '../src/lib/logging/throttle.js';
import { InputError, RefusedError } from '../src/lib/reasons/errors.js';
import { worded, type Reason } from '../src/lib/reasons/reason.js';
import type { Services } from '../src/services/services.js';

const WARN_AGAIN_MS = 3_600_000;

interface Finding {
  platform: string;
  asked: boolean;
  notAsked?: string;
  notAskedCode?: Reason;
  expiresAt: number | null;
  error: string | null;
}

const parameters = z.strictObject({ platform: identifier.optional(), force: switchedOn });

/** Renews the platforms' access tokens before they expire, and warns of those that it cannot. */
export default class RenewTokens implements Job<typeof parameters> {
  readonly parameters = parameters;
  private readonly warnedAt = new Map<string, number>();

  constructor(private readonly services: Services) {}

  tick(): Promise<void> {
    const { accessTokens, runtime } = this.services;
    accessTokens.renewDue((err) =>
      warnThrottled(runtime.log, { err }, 'could not look after an access token'),
    );
    for (const platform of accessTokens.platforms) this.logWarnings(platform);
    return Promise.resolve();
  }

  async run({
    platform,
    force,
  }: z.output<typeof parameters>): Promise<{ platforms: Finding[]; failed: number }> {
    const { accessTokens, runtime } = this.services;
    if (platform !== undefined && !accessTokens.platforms.includes(platform))
      throw new InputError({ code: 'platform-has-no-token', platform });
    if (runtime.destinations.isHalted) throw new RefusedError({ code: 'tokens-halted' });
    const names = platform === undefined ? accessTokens.platforms : [platform];
    const platforms = await Promise.all(names.map((name) => this.renew(name, force)));
    return { platforms, failed: platforms.filter(({ error }) => error !== null).length };
  }

  private async renew(platform: string, force: boolean): Promise<Finding> {
    const { wasAsked = false, status } =
      (await this.services.accessTokens.obtain(platform, force ? 'now' : undefined)) ?? {};
    const ending = status?.warnings.find(({ messageCode }) => messageCode.code === 'alert-token-expired');
    this.logWarnings(platform);
    const error = (status?.failure ?? ending)?.message ?? null;
    const why = !wasAsked && worded('notAsked', this.whyNotAsked(platform));
    return { platform, asked: wasAsked, ...why, expiresAt: status?.expiresAt ?? null, error };
  }

  private whyNotAsked(platform: string): Reason {
    const chain = this.services.accessTokens.keeperOf(platform)?.held.chain;
    if (!chain?.isRenewable) return { code: 'token-not-renewable' };
    return {
      code: isLeased(chain, this.services.runtime.clock.now()) ? 'token-being-renewed' : 'token-not-due',
    };
  }

  /** For those who have no alert channel. */
  private logWarnings(platform: string): void {
    const { clock, log } = this.services.runtime;
    const held = this.services.accessTokens.keeperOf(platform)?.held;
    for (const { message, messageCode } of held ? tokenStatusOf(platform, held, clock.now()).warnings : []) {
      const key = `${platform} ${messageCode.code}`;
      if (clock.monotonic() - (this.warnedAt.get(key) ?? -Infinity) < WARN_AGAIN_MS) continue;
      this.warnedAt.set(key, clock.monotonic());
      log.warn({ platform, cause: message }, 'an access token needs attention');
    }
  }
}
