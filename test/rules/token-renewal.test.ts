import { expect, test } from '@jest/globals';
import { tokenStatusOf } from '#src/domain/alerts/token-status.js';
import { afterAnswer, isDue } from '#src/domain/credentials/renewal.js';
import { heldToken, withChain, withChainOf } from '#src/domain/credentials/token-chain.js';
import { Redactor } from '#src/lib/logging/redaction.js';
import { times } from '../support/waiting.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const sourceOf = (name, account = 'shop') => ({
  account,
  configured: { accessToken: name, refreshToken: `${name}-refresh` },
});
const issued = (accessToken, more = {}) => ({ status: 'issued', token: { accessToken, ...more } });
const tokenIn = (chains, source) => heldToken(source, chains, 0).token?.accessToken;

function answered(stored, source, answer, now = 0) {
  const chains = withChainOf(source, stored, now);
  const held = heldToken(source, chains, now);
  return withChain(afterAnswer(held.chain, held, answer, now), chains);
}

/** Looks every `stepMs`, and asks `platform` when a renewal is due. */
function follow(platform, { stepMs, untilMs }) {
  const source = { account: 'shop' };
  const seen = { askedAt: [], expiredAt: [], warnings: new Set() };
  let chains = [];
  for (let now = 0; now < untilMs; now += stepMs) {
    const held = heldToken(source, chains, now);
    if (held.token?.expiresAt <= now) seen.expiredAt.push(now);
    for (const { messageCode } of tokenStatusOf('p', held, now).warnings) seen.warnings.add(messageCode.code);
    if (!isDue(held, now, 'when-due')) continue;
    seen.askedAt.push(now);
    chains = answered(chains, source, platform(held.token, now), now);
  }
  return seen;
}

const extendingOnlyAtTheEnd = (lifetimeMs, windowMs) => (token, now) =>
  token && token.expiresAt - now > windowMs
    ? { status: 'issued', token }
    : issued(`T${now}`, { expiresAt: now + lifetimeMs, refreshExpiresAt: now + 2 * lifetimeMs });

test('a platform that extends a token only in its last hour is asked four times a week, and raises no warning', () => {
  const seen = follow(extendingOnlyAtTheEnd(7 * DAY, HOUR), { stepMs: MINUTE, untilMs: 28 * DAY });
  expect(seen.askedAt).toHaveLength(1 + 4 * 4);
  expect([seen.expiredAt, [...seen.warnings]]).toEqual([[], []]);
});

test('the same holds for a token that lives for seconds', () => {
  const { expiredAt } = follow(extendingOnlyAtTheEnd(6000, 1000), { stepMs: 250, untilMs: MINUTE });
  expect(expiredAt).toEqual([]);
});

test.each([
  ['unknown', 20, 'alert-token-unrenewed'],
  ['refused', 11, 'alert-token-unrenewed'],
])('a platform that answers %s for an hour is asked %d times', (status, count, warning) => {
  const { askedAt, warnings } = follow(() => ({ status }), { stepMs: 250, untilMs: HOUR });
  expect([askedAt.length, [...warnings]]).toEqual([count, [warning]]);
});

test('a token that is issued with no expiry is renewed every 45 minutes', () => {
  const { askedAt } = follow((_, now) => issued(`T${now}`), { stepMs: MINUTE, untilMs: 2 * HOUR });
  expect(askedAt).toEqual([0, 45 * MINUTE, 90 * MINUTE]);
});

test('a platform that turns down each token that it issues is asked ever more slowly', () => {
  const source = sourceOf('A');
  let [chains, asked] = [answered([], source, issued('T')), 0];
  for (let now = 0; now < MINUTE; now += 100) {
    chains = [{ ...chains[0], isRejected: true }];
    if (isDue(heldToken(source, chains, now), now, 'when-due'))
      chains = answered(chains, source, issued(`T${++asked}`), now);
  }
  expect(asked).toBe(6);
});

test('a stored token is not used for another account', () => {
  const chains = answered([], sourceOf('A'), issued('A2'));
  expect(tokenIn(chains, sourceOf('A'))).toBe('A2');
  expect(tokenIn(chains, sourceOf('A', 'other'))).toBe('A');
  expect(tokenIn(answered(chains, sourceOf('B', 'other'), issued('B2')), sourceOf('A'))).toBe('A2');
});

test('a newly configured token wins; the old configuration follows it only once it has been renewed', () => {
  const chains = answered([], sourceOf('A'), issued('A2'));
  expect(tokenIn(chains, sourceOf('B'))).toBe('B');
  expect(tokenIn(answered(chains, sourceOf('B'), issued('B2')), sourceOf('A'))).toBe('B2');
  expect(tokenIn(answered(chains, sourceOf('typo'), { status: 'refused' }), sourceOf('A'))).toBe('A2');
});

test('a pair that outlasted its lease is kept, though the next process was refused for want of it', () => {
  const [chain] = withChainOf(sourceOf('A'), [], 0);
  const [first, second] = ['first', 'second'].map((id) => ({ chain: { ...chain, lease: { id } } }));
  const refused = afterAnswer(second.chain, second, { status: 'refused' }, 1);
  const kept = afterAnswer(refused, first, issued('A2'), 2);
  expect([kept.issued, kept.failure]).toEqual([{ accessToken: 'A2' }, undefined]);
  expect(afterAnswer(kept, second, { status: 'refused' }, 3)).toEqual(kept);
});

test('a redactor lets go of tokens that were long since replaced, and of nothing else', () => {
  const redactor = new Redactor(['configured']);
  redactor.addShortLived(times(300, (index) => `issued-${index}-`));
  expect(redactor.redact('configured issued-0- issued-299-')).toBe('[secret] issued-0- [secret]');
});
