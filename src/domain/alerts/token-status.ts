// What a person needs to know of a token.
import { DAY_MS } from '../../lib/duration.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import type { TokenStatus } from '../views/status.js';
import { hasEnded, needsPerson, type HeldToken } from '../credentials/token-chain.js';

const WARN_AHEAD_MS = 7 * DAY_MS;
const SETBACKS_WORTH_A_WARNING = 3;

export function tokenStatusOf(platform: string, held: HeldToken, now: number): TokenStatus {
  const { chain, token } = held;
  const { failure } = chain;
  const endsAt = authorizationEndOf(held);
  const leftMs = (endsAt ?? Infinity) - now;

  const warnings: Reason[] = [];
  if (hasEnded(held, now) || leftMs <= 0) warnings.push({ code: 'alert-token-expired', platform });
  else if (leftMs <= WARN_AHEAD_MS) warnings.push({ code: 'alert-token-expiring', platform, leftMs });
  if (failure && (failure.isRefusal || chain.setbacks >= SETBACKS_WORTH_A_WARNING))
    warnings.push({ code: 'alert-token-unrenewed', platform, cause: failure.message });

  return {
    expiresAt: token?.expiresAt ?? null,
    renewedAt: chain.renewedAt ?? null,
    authorizationEndsAt: endsAt ?? null,
    failure: failure ? { message: failure.message, since: failure.since } : null,
    warnings: warnings.map((reason) => worded('message', reason)),
  };
}

/** Undefined if it is not known, or if renewals keep putting it off. */
function authorizationEndOf({ chain, token }: HeldToken): number | undefined {
  if (needsPerson(chain)) return token?.expiresAt;
  if (token?.refreshExpiresAt === undefined || chain.isExtensible) return undefined;
  return Math.max(token.refreshExpiresAt, token.expiresAt ?? 0);
}
