import { describe, expect, test } from '@jest/globals';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { debitsOf } from '#src/domain/balances/debits.js';
import { judgeBalance, LEAST_SHORTFALL_FEN } from '#src/domain/balances/shortfall.js';
import { MINUTE } from '../support/paper-order.ts';
import { times } from '../support/waiting.ts';

const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const SEEDS = times(30, (index) => index + 1);

/** A day at one account: what really moved its money, and what our books showed at each moment. */
class Account {
  requests = [];
  /** In tenths of a fen. */
  movements: { at: number; tenths: number }[] = [];
  readingTimes: number[] = [];
  lagMs;
  between;

  constructor(seed: number, { isCostKnown = false, hasTopUps = false } = {}) {
    const generator = xoroshiro128plus(seed * 7919 + 1);
    const random = () => uniformFloat64(generator);
    const between = (this.between = (least, most) => least + Math.floor(random() * (most - least + 1)));
    const debitsOnAccepting = seed % 2 === 0;
    this.lagMs = seed % 3 === 0 ? 10 * MINUTE : 0;
    for (let serial = 0; serial < 150; serial++) {
      const sentAt = between(HOUR, DAY);
      const endedAt = sentAt + between(1, random() < 0.2 ? 6 * HOUR : MINUTE);
      const heardAt = endedAt + between(1, 5 * MINUTE);
      const tenths = isCostKnown ? between(4800, 5200) * 10 : between(48_000, 52_000);
      const isCharged = random() < 0.8;
      const costFen = isCostKnown || random() < 0.7 ? Math.round(tenths / 10) : undefined;
      const visibleAt = heardAt + between(0, 2 * MINUTE);
      this.requests.push({ id: `R${serial}`, sentAt, heardAt, visibleAt, isCharged, costFen });

      const move = (at, amount) => this.movements.push({ at: at + between(0, this.lagMs), tenths: amount });
      if (debitsOnAccepting) move(sentAt, -tenths);
      else if (isCharged) move(endedAt, -tenths);
      if (debitsOnAccepting && !isCharged) move(endedAt + this.lagMs + between(0, 19 * MINUTE), tenths);
      const isReversed = isCharged && hasTopUps && random() < 0.05;
      if (isReversed) move(heardAt + this.lagMs + between(0, HOUR), tenths);
    }
    if (hasTopUps)
      times(5, () => this.movements.push({ at: between(0, DAY), tenths: between(1, 5_000_000) * 10 }));
    for (let at = 0; at < DAY + 10 * HOUR; at += between(1, 30 * MINUTE)) this.readingTimes.push(at);
  }

  lose(at: number, fen: number) {
    this.movements.push({ at, tenths: -fen * 10 });
    return fen;
  }

  /** The shortfalls that a run of readings reports. The balance is read a little after the mark, and the books after that. */
  shortfalls() {
    let watch;
    let lastReadAt = 0;
    return this.readingTimes.flatMap((at) => {
      if (at < lastReadAt) return [];
      const answeredAt = at + this.between(0, 10_000);
      lastReadAt = answeredAt + this.between(0, 10_000);
      const moved = this.movements.filter((movement) => movement.at <= answeredAt);
      const balanceFen = Math.round(moved.reduce((sum, { tenths }) => sum + tenths, 10 ** 8) / 10);
      const scope = { suppliers: ['acme'], shownUntil: at - this.lagMs, trustedEpoch: 0 };
      const debits = this.requests.flatMap((request) => this.debitsAt(lastReadAt, request, scope));
      const verdict = judgeBalance(watch, { balanceFen, shownUntil: scope.shownUntil, debits });
      watch = verdict.watch;
      return verdict.shortfallFen === 0 ? [] : [verdict.shortfallFen];
    });
  }

  debitsAt(now, { id, sentAt, heardAt, visibleAt, isCharged, costFen }, scope) {
    if (now < sentAt) return [];
    const request = { id, supplier: 'acme' };
    if (now < visibleAt) return debitsOf(order('CHARGING', { request }), [], scope);
    const events = [{ event: 'query', at: heardAt, supplier: 'acme', requestId: id }];
    const progress = { request: { ...request, costFen }, settledAt: heardAt };
    return debitsOf(order(isCharged ? 'CHARGED' : 'FAILED', progress), events, scope);
  }
}

function order(status: string, progress, more = {}) {
  return { status, progress, priceFen: 5000, quantity: 1, terms: { routes: [] }, ...more };
}

const sum = (amounts: number[]) => amounts.reduce((total, fen) => total + fen, 0);

describe('over a seeded day of slow, failed and reversed requests', () => {
  test('ordinary work raises no alarm', () => {
    const alarmed = SEEDS.filter((seed) =>
      [true, false].some((hasTopUps) => new Account(seed, { hasTopUps }).shortfalls().length > 0),
    );
    expect(alarmed).toEqual([]);
  });

  test('no more is reported than was lost', () => {
    for (const seed of SEEDS) {
      const account = new Account(seed, { hasTopUps: true });
      const lostFen = sum(
        times(4, () => account.lose(account.between(HOUR, DAY), account.between(1, 50_000))),
      );
      const roundingFen = account.requests.length / 2;
      expect(sum(account.shortfalls())).toBeLessThanOrEqual(lostFen + roundingFen);
    }
  });

  test('where costs are known, what is reported adds up to what was lost, however slowly it leaked', () => {
    for (const seed of SEEDS) {
      const account = new Account(seed, { isCostKnown: true });
      const mostFen = seed % 5 < 2 ? 20 : 5000;
      const lostFen = sum(
        times(100, () => account.lose(account.between(HOUR, DAY), account.between(1, mostFen))),
      );
      const unreportedFen = lostFen - sum(account.shortfalls());
      expect(unreportedFen).toBeGreaterThanOrEqual(0);
      expect(unreportedFen).toBeLessThan(LEAST_SHORTFALL_FEN + account.requests.length / 2);
    }
  });

  test('top-ups do not hide a later loss', () => {
    for (const seed of SEEDS) {
      const account = new Account(seed, { isCostKnown: true, hasTopUps: true });
      account.lose(DAY + 9 * HOUR, 1234);
      expect(account.shortfalls()).toEqual([1234]);
    }
  });
});

test('it cannot tell while a request has no bound, and finds the loss once the cost is known', () => {
  const { watch } = judgeBalance(undefined, { balanceFen: 10_000, shownUntil: 0, debits: [] });
  const open = judgeBalance(watch, { balanceFen: 4000, shownUntil: 10, debits: [{ mostFen: null }] });
  const after = (mostFen) =>
    judgeBalance(open.watch, { balanceFen: 4000, shownUntil: 20, debits: [{ mostFen, chargedAt: 15 }] });
  expect([open, after(5000), after(null)].map(({ shortfallFen }) => shortfallFen)).toEqual([
    null,
    1000,
    null,
  ]);
});

describe('what an order may have taken', () => {
  const scope = { suppliers: ['acme'], shownUntil: HOUR, trustedEpoch: 3 };
  const at = (supplier, more = {}) => ({ epoch: 3, request: { id: 'R', supplier, ...more } });
  const OPEN = [{ mostFen: 5250 }];
  const resolved = { event: 'operator', at: HOUR, action: { code: 'resolve', as: 'not-charged' } };
  const sent = (time) => ({ event: 'send', at: time, supplier: 'acme', requestId: 'R' });

  test.each([
    ['open at another supplier', order('CHARGING', at('other')), [], []],
    ['open at the previous system', order('CHARGING', at('(imported)')), [], OPEN],
    ['in doubt after a restore', order('RECEIVED', { epoch: 2 }), [], OPEN],
    ['quoted low while pending', order('CHARGING', at('acme', { costFen: 1 })), [], OPEN],
    ['closed by an operator', order('RECEIVED', at('acme')), [resolved], OPEN],
    ['declined before the reading', order('RECEIVED', at('acme')), [sent(HOUR - 1)], []],
    ['declined during the reading', order('RECEIVED', at('acme')), [sent(HOUR)], OPEN],
    ['charged by other means', order('CHARGED', { settledAt: 7 }), [], [{ mostFen: 5250, chargedAt: 7 }]],
    ['of no known worth', order('CHARGING', at('acme'), { priceFen: null }), [], [{ mostFen: null }]],
    [
      'three at a cost above the price',
      order('CHARGING', at('acme'), { quantity: 3, terms: { routes: [{ costFen: 2000 }] } }),
      [],
      [{ mostFen: 6300 }],
    ],
  ])('%s', (_, subject, events, debits) => {
    expect(debitsOf(subject, events, scope)).toEqual(debits);
  });
});
