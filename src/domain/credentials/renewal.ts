// When a token is renewed, and what an answer does to its chain.
import type { AccessToken, TokenAnswer } from './access-token.js';
import type { HeldToken, TokenChain } from './token-chain.js';

/**
 * Of the time that was left at the last answer. A platform that extends a token only in its last hour is so asked
 * four times in a week, and at least a quarter of that hour remains.
 */
const SHARE_BEFORE_RENEWAL = 0.75;
const UNKNOWN_LIFETIME_MS = 3_600_000;
const SHORTEST_WAIT_MS = 200;
const BACKOFF = { firstMs: 1000, longestMs: 300_000 };
const BACKOFF_AFTER_REFUSAL = { firstMs: 5000, longestMs: 900_000 };
/** Platforms count in whole seconds. */
const ROUNDING_MS = 1000;

/** `unless-good` does not wait out a backoff. */
export type Urgency = 'when-due' | 'unless-good' | 'now';

export function isDue(held: HeldToken, now: number, urgency: Urgency): boolean {
  const { chain, token } = held;
  if (urgency === 'now') return true;
  const isWanted = !token || chain.isRejected === true || chain.failure !== undefined;
  if (!isWanted) return now >= scheduledAt(chain, token);
  // If the clock was set back, the wait is over rather than longer.
  return urgency === 'unless-good' || now < chain.updatedAt || now >= chain.updatedAt + backoffMs(held);
}

export function isLeased({ lease }: TokenChain, now: number): boolean {
  // One that begins far ahead was taken before the clock was set back.
  return lease !== undefined && Math.abs(now - lease.from) < lease.until - lease.from;
}

/** `asked` is how things stood when the lease was taken. */
export function afterAnswer(
  chain: TokenChain,
  asked: HeldToken,
  answer: TokenAnswer,
  now: number,
): TokenChain {
  const isOurs = chain.lease?.id === asked.chain.lease?.id;
  // The platform may have voided the pair before, so a new one is kept even if it outlasted its lease.
  if (answer.status === 'issued')
    return isOurs || chain.renewedAt === asked.chain.renewedAt
      ? renewed(chain, asked, answer.token, now)
      : chain;
  if (!isOurs) return chain;
  const failure = {
    message: answer.message ?? answer.status,
    since: chain.failure?.since ?? now,
    isRefusal: answer.status === 'refused',
  };
  return { ...chain, updatedAt: now, setbacks: chain.setbacks + 1, failure, lease: undefined };
}

function renewed(chain: TokenChain, asked: HeldToken, issued: AccessToken, now: number): TokenChain {
  const { id, accountDigest, isRenewable } = chain;
  const elapsedMs = now - chain.updatedAt;
  const gainMs = (issued.refreshExpiresAt ?? 0) - (asked.token?.refreshExpiresAt ?? Infinity);
  const isSame = issued.accessToken === asked.token?.accessToken;
  // A platform that turns down each token that it issues must not be asked at the pace of the callbacks.
  const wasFutile = asked.chain.isRejected === true && elapsedMs < 2 * BACKOFF.longestMs;
  return {
    ...{ id, accountDigest, isRenewable, issued, updatedAt: now, renewedAt: now },
    isExtensible: isSame ? chain.isExtensible : gainMs > Math.max(ROUNDING_MS, elapsedMs / 2),
    setbacks: wasFutile ? chain.setbacks + 1 : 0,
  };
}

function scheduledAt({ updatedAt, issued }: TokenChain, token: AccessToken): number {
  const { expiresAt, refreshExpiresAt = Infinity } = token;
  if (expiresAt === undefined && !issued) return -Infinity;
  const leftMs = Math.min(
    (expiresAt ?? updatedAt + UNKNOWN_LIFETIME_MS) - updatedAt,
    refreshExpiresAt > updatedAt ? refreshExpiresAt - updatedAt : Infinity,
  );
  return updatedAt + Math.max(issued ? SHORTEST_WAIT_MS : 0, SHARE_BEFORE_RENEWAL * leftMs);
}

function backoffMs({ chain: { setbacks, failure, updatedAt }, token }: HeldToken): number {
  if (setbacks === 0) return 0;
  const { firstMs, longestMs } = failure?.isRefusal ? BACKOFF_AFTER_REFUSAL : BACKOFF;
  const waitMs = Math.min(longestMs, firstMs * 2 ** (setbacks - 1));
  const leftMs = (token?.expiresAt ?? 0) - updatedAt;
  return leftMs > 0 ? Math.min(waitMs, Math.max(SHORTEST_WAIT_MS, leftMs / 2)) : waitMs;
}
