import { randomUUID } from 'node:crypto';
import { DAY_MS } from '../lib/duration.js';

interface Pair {
  accessToken: string;
  refreshToken: string;
  expiresAt: number;
}

/** A token is replaced only in the last hour of its seven days. A shorter life keeps the proportion. */
const LAST_SHARE = 1 / (7 * 24);

/** The tokens that Douyin has issued to one shop. */
export class DouyinTokens {
  lifeMs = 7 * DAY_MS;
  readonly issued: Pair[] = [];
  private deadRefreshTokens = 0;

  create(): Pair {
    const latest = this.issued.at(-1);
    if (latest && latest.expiresAt - Date.now() > this.lifeMs * LAST_SHARE) return latest;
    const pair = {
      accessToken: randomUUID(),
      refreshToken: randomUUID(),
      expiresAt: Date.now() + this.lifeMs,
    };
    this.issued.push(pair);
    return pair;
  }

  /** Undefined if the refresh token is dead. */
  refresh(refreshToken: string): Pair | undefined {
    const latest = this.issued.slice(this.deadRefreshTokens).at(-1);
    const isAlive = latest?.refreshToken === refreshToken && Date.now() < latest.expiresAt + this.lifeMs;
    return isAlive ? this.create() : undefined;
  }

  stateOf(accessToken: string | undefined): 'valid' | 'expired' | 'no-existed' {
    const pair = this.issued.find((issued) => issued.accessToken === accessToken);
    if (!pair) return 'no-existed';
    return Date.now() < pair.expiresAt ? 'valid' : 'expired';
  }

  /** Ends the access tokens before their time. */
  expire(): void {
    for (const pair of this.issued) pair.expiresAt = Date.now();
  }

  /** Ends the refresh tokens too. */
  revoke(): void {
    this.expire();
    this.deadRefreshTokens = this.issued.length;
  }
}
