// Which token a process uses. Each token that a person configures begins a chain, and renewals carry it on.
import { md5 } from '../../lib/digest.js';
import type { AccessToken, TokenSource } from './access-token.js';

/** Enough for the configurations that nodes can differ by, and for a change that is taken back. */
const CHAINS_KEPT = 10;

/** What is stored of one chain. The configured token itself never is. */
export interface TokenChain {
  /** A digest of the account and the configured token. */
  id: string;
  accountDigest: string;
  isRenewable: boolean;
  /** When the platform last answered a renewal, or else when the chain began. */
  updatedAt: number;
  issued?: AccessToken;
  renewedAt?: number;
  /** Whether renewals have been seen to put off `refreshExpiresAt`. */
  isExtensible?: boolean;
  /** A callback found the token expired. */
  isRejected?: boolean;
  /** How many renewals in a row failed or did not help. */
  setbacks: number;
  failure?: { message: string; since: number; isRefusal: boolean };
  /** Held by the process that is asking the platform. */
  lease?: { id: string; from: number; until: number };
}

export interface HeldToken {
  chain: TokenChain;
  token: AccessToken | undefined;
}

/** Adds the source's chain if it is new. The oldest comes first. */
export function withChainOf(
  source: TokenSource,
  chains: TokenChain[],
  now: number,
  isRenewable?: boolean,
): TokenChain[] {
  const id = chainIdOf(source);
  const own = chains.find((chain) => chain.id === id);
  if (own) return withChain({ ...own, isRenewable: isRenewable ?? own.isRenewable }, chains);
  const { account, configured } = source;
  isRenewable ??= !configured || configured.refreshToken !== undefined;
  const added = { id, accountDigest: md5(account), isRenewable, updatedAt: now, setbacks: 0 };
  return [...chains, added].slice(-CHAINS_KEPT);
}

export function withChain(changed: TokenChain, chains: TokenChain[]): TokenChain[] {
  return chains.map((chain) => (chain.id === changed.id ? changed : chain));
}

/**
 * A process whose configuration is behind follows a later chain of its account, once a renewal has proved that chain.
 * So it does not fight the others, and a mistyped token can be taken back.
 */
export function heldToken(source: TokenSource, stored: TokenChain[], now: number): HeldToken {
  const id = chainIdOf(source);
  const chains = withChainOf(source, stored, now);
  const place = chains.findIndex((chain) => chain.id === id);
  const own = chains[place] as TokenChain;
  const later = chains
    .slice(place + 1)
    .filter(({ accountDigest, issued }) => accountDigest === own.accountDigest && issued)
    .map((chain) => ({ chain, token: chain.issued }));
  return (
    later.findLast((held) => !hasEnded(held, now)) ?? { chain: own, token: own.issued ?? source.configured }
  );
}

export function needsPerson({ isRenewable, failure }: TokenChain): boolean {
  return !isRenewable || failure?.isRefusal === true;
}

export function hasEnded({ chain, token }: HeldToken, now: number): boolean {
  const isSpent = chain.isRejected === true || (token?.expiresAt ?? Infinity) <= now;
  return isSpent && needsPerson(chain);
}

function chainIdOf({ account, configured }: TokenSource): string {
  return md5(JSON.stringify([account, configured?.accessToken, configured?.refreshToken]));
}
