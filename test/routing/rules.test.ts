import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { readPhoneData } from '#src/adapters/settings/phone-data.js';
import { issuerOf, provinceNamed } from '#src/domain/routing/placement.js';
import { RouteLearning } from '#src/domain/routing/route-learning.js';
import { planRoutes } from '#src/domain/routing/routing.js';
import { temporaryFolder } from '../support/cleanup.ts';
import { offlineConfig } from '../support/configs.ts';

const BREAKER = { failures: 10, pauseMs: 30_000 };
const OFFERS = [
  { supplier: 'dear', costFen: 4900 },
  { supplier: 'unpriced' },
  { supplier: 'cheap', costFen: 4850 },
];

/** The orders of one product, and what became of them. */
class Channels {
  learning = new RouteLearning();
  now = 0;
  #requests = 0;

  saw(supplier, state, count = 1, more = {}) {
    for (let index = 0; index < count; index++) {
      const sighting = { supplier, product: 'p', carrier: 'mobile', requestId: String(this.#requests++) };
      this.learning.note({ ...sighting, state, ageMs: 5000, ...more }, this.now);
    }
    return this;
  }

  plan(routing, { offers = OFFERS, pauses = [], ...question } = {}) {
    const asked = { product: 'p', routing, placement: { carrier: 'mobile' }, draw: 0.5, ...question };
    const { routes, skipped } = planRoutes(
      offers,
      asked,
      { now: this.now, pauses, scores: this.learning.scores },
      BREAKER,
    );
    return [...routes.map(({ supplier }) => supplier), ...skipped.map(({ why }) => why.code)];
  }
}

test.each([
  ['13800000000', 'mobile', false],
  ['13480000000', 'mobile', false],
  ['18600000000', 'unicom', false],
  ['19900000000', 'telecom', false],
  ['19200000000', 'broadnet', false],
  ['17030000000', 'mobile', true],
  ['17040000000', 'unicom', true],
  ['16200000000', 'telecom', true],
])('%s was issued by %s', (number, carrier, isVirtual) => {
  expect(issuerOf(number)).toEqual({ carrier, isVirtual });
});

test.each(['13490000000', '17400000000', '1380000000', '138000000000', 'a@b.example', ''])(
  '%j has no carrier',
  (account) => {
    expect(issuerOf(account)).toBeUndefined();
  },
);

test('a province is known by any of its usual names', () => {
  expect(['广东省', '内蒙', '广西壮族自治区', '陕西', '山西省', '440000', '广'].map(provinceNamed)).toEqual([
    '广东',
    '内蒙古',
    '广西',
    '陕西',
    '山西',
    undefined,
    undefined,
  ]);
});

describe('phoneData', () => {
  const FILE = '3234303121000000e58c97e4baac7ce58c97e4baac7c3130303030307c30313000ad0e15000800000001';
  const read = (hex) => {
    const path = join(temporaryFolder(), 'phone.dat');
    writeFileSync(path, Buffer.from(hex, 'hex'));
    return readPhoneData(path);
  };

  test('gives the province of exactly the prefixes that it lists', () => {
    const lookup = read(`${FILE}af0e15000800000001`);
    expect(
      ['1380012', '1380013', '1380014', '1380015', '1380016'].map((prefix) => lookup(`${prefix}0000`)),
    ).toEqual([undefined, '北京', undefined, '北京', undefined]);
  });

  test.each([
    FILE.slice(0, -2),
    FILE.replace(/0800000001$/, 'ff00000001'),
    `${FILE}000e15000800000001`,
    '',
    '3c68746d6c3e3c2f68746d6c3e',
  ])('that is damaged is refused: %s', (hex) =>
    expect(() => read(hex)).toThrow(/^phoneData: .* cannot be used: .*(cut off|damaged)/),
  );
});

test('cheapest puts an unknown cost last, and no mode takes a loss', () => {
  expect(new Channels().plan('listed')).toEqual(['dear', 'unpriced', 'cheap']);
  expect(new Channels().plan('cheapest')).toEqual(['cheap', 'dear', 'unpriced']);
  expect(new Channels().plan('listed', { maxCostFen: 4850 })).toEqual(['unpriced', 'cheap', 'route-at-loss']);
});

test('of a supplier’s entries the first that serves the account counts, and an unplaced account gets only the unrestricted', () => {
  const offers = [
    { supplier: 'a', carriers: ['mobile'], provinces: ['广东'], costFen: 1 },
    { supplier: 'b', costFen: 2 },
    { supplier: 'a', carriers: ['mobile'], costFen: 3 },
  ];
  const plan = (placement) => new Channels().plan('cheapest', { offers, placement });
  expect(plan({ carrier: 'mobile', province: '广东' })).toEqual(['a', 'b']);
  expect(plan({ carrier: 'mobile' })).toEqual(['b', 'a']);
  expect(plan({})).toEqual(['b', 'route-not-served']);
});

test('a pause covers only what it names', () => {
  const pauses = [
    { supplier: 'dear', carrier: 'mobile', province: '广东' },
    { supplier: 'cheap', product: 'other' },
  ];
  const plan = (placement) => new Channels().plan('listed', { pauses, placement });
  expect(plan({ carrier: 'mobile', province: '广东' })).toEqual(['unpriced', 'cheap', 'route-paused']);
  expect(plan({ carrier: 'mobile' })).toEqual(['dear', 'unpriced', 'cheap']);
});

test('a run of declines sends one carrier’s route to the back for a while, unless they are of orders that nobody takes', () => {
  expect(new Channels().saw('dear', 'declined', 9).plan('listed')[0]).toBe('dear');
  expect(new Channels().saw('dear', 'declined', 20, { isRetry: true }).plan('listed')[0]).toBe('dear');
  const channels = new Channels().saw('dear', 'declined', 10);
  expect(channels.plan('listed')).toEqual(['unpriced', 'cheap', 'dear']);
  expect(channels.plan('listed', { placement: { carrier: 'unicom' } })[0]).toBe('dear');
  channels.now += BREAKER.pauseMs;
  expect(channels.plan('listed')[0]).toBe('dear');
});

describe('best', () => {
  const offers = [OFFERS[0], OFFERS[2]];
  const both = () => new Channels().saw('dear', 'charged', 100).saw('cheap', 'charged', 100);

  test('prefers the cheaper of equals, and success to cost', () => {
    expect(both().plan('best', { offers })).toEqual(['cheap', 'dear']);
    expect(both().saw('cheap', 'declined', 5).plan('best', { offers })).toEqual(['dear', 'cheap']);
  });

  test('passes over an equal that is far slower', () => {
    expect(both().saw('cheap', 'charged', 50, { ageMs: 120_000 }).plan('best', { offers })).toEqual([
      'dear',
      'cheap',
    ]);
  });

  test('leaves a channel that takes orders and never finishes them, counting each once', () => {
    expect(both().saw('cheap', 'pending', 50, { ageMs: 10_000 }).plan('best', { offers })[0]).toBe('cheap');
    expect(
      both().saw('cheap', 'pending', 50, { ageMs: 90_000, requestId: 'one' }).plan('best', { offers })[0],
    ).toBe('cheap');
    expect(both().saw('cheap', 'pending', 5, { ageMs: 90_000 }).plan('best', { offers })[0]).toBe('dear');
  });

  test('probes the others, and in time gives a failed one another chance', () => {
    const channels = both().saw('cheap', 'declined', 5);
    expect(channels.plan('best', { offers, draw: 0 })).toEqual(['cheap', 'dear']);
    channels.now += 12 * 3_600_000;
    expect(channels.saw('dear', 'charged').plan('best', { offers })[0]).toBe('cheap');
  });
});

test.each([
  [[{ name: 'a', carriers: 'cmcc' }], 'must be one of mobile'],
  [[{ name: 'a', provinces: 'Guangdong' }], 'must be a mainland province'],
  [['a', { name: 'a', carriers: 'mobile' }], 'names a twice'],
])('the suppliers %j are refused', (suppliers, message) => {
  expect(() => offlineConfig({ products: { vip: { suppliers } } })).toThrow(message);
});
