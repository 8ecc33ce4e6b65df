import { describe, expect, jest, test } from '@jest/globals';
import { platformSettings, platformTypeOf } from '#src/adapters/platforms/platform-types.js';
import { afterTest } from '../support/cleanup.ts';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { eventually } from '../support/waiting.ts';
import { jdOrder, World } from '../support/world.ts';

const CARDS = [
  { number: '0012-A', secret: 'first+secret/=', expiresAt: '2099-01-31' },
  { secret: 'second-secret' },
];
const SECRETS = CARDS.map(({ secret }) => secret);
const ORDER = { ...jdOrder(1, 'gift'), account: undefined, quantity: 2 };
const NUMBER = ORDER.outOrderId;

/** Its supplier gives `supplied.answer` to every call. */
async function start(settings = {}, cards = CARDS) {
  const supplied = { answer: { status: 'charged', cards } };
  const { url: baseUrl } = await cannedServer(() => supplied.answer);
  const world = await World.create({
    cardKey: Buffer.alloc(32, 7).toString('base64'),
    logLevel: 'debug',
    suppliers: { own: { baseUrl } },
    products: { gift: { delivers: 'cards', suppliers: ['own'] } },
  });
  world.ledger.recordStock(cards.map(({ secret }) => secret));
  await world.configure(typeof settings === 'function' ? settings(world) : settings).serve();
  return { world, supplied };
}

async function expectNoCodesKept(world, codes = ['0012-A', ...SECRETS]) {
  const kept = world.logLines.join('') + JSON.stringify(await world.order(NUMBER));
  for (const code of codes) expect(kept).not.toContain(code);
}

describe.each(['shop', 'jd', 'jd2'])('platform %s', (name) => {
  const repeat = async (world) => {
    const platform = world.platforms[name];
    const { text } = await platform.post(world.url, platform.submission(ORDER));
    return platform.secretsIn(text);
  };

  test('is given the same cards in the callback and in the answer to a repeat', async () => {
    const { world } = await start();
    await world.place(ORDER, world.platforms[name]);
    await world.expectCleanLedger({ succeeded: 1, wrongCards: [] });
    expect(world.ledger.cardsOf({ platform: name, outOrderId: NUMBER })).toEqual(SECRETS);
    expect(await repeat(world)).toEqual(SECRETS);
    await expectNoCodesKept(world);
  });

  test('is not given the cards of an order that was reversed before it heard of it', async () => {
    const { world, supplied } = await start({ retry: { callback: { delay: '1h' } } });
    world.platforms[name].script = () => 'refuse';
    await world.place(ORDER, world.platforms[name]);
    await eventually(async () => expect((await world.order(NUMBER)).story.at(-1)).toMatch(/^callback/));
    supplied.answer = { status: 'declined', reason: 'try-another' };
    await world.cliJson('orders', 'reverse', NUMBER, '--note', 'x');
    expect((await repeat(world)) ?? []).toEqual([]);
  });

  test('is told of a failure, with no cards', async () => {
    const { world, supplied } = await start();
    supplied.answer = { status: 'declined', reason: 'final' };
    await world.place(ORDER, world.platforms[name]);
    await world.expectCleanLedger({ failed: 1 });
    expect(await repeat(world)).toBeUndefined();
  });

  test.each([
    ['are gone', () => Promise.resolve(undefined)],
    ['cannot be read', () => Promise.reject(new Error('no key fits'))],
    ['take too long to read', () => new Promise(() => undefined)],
  ])('is asked to send again if the cards %s', async (_, ofOrder) => {
    const { world } = await start();
    await world.place(ORDER, world.platforms[name]);
    await world.expectCleanLedger({ succeeded: 1 });
    world.service.app.services.cards.ofOrder = ofOrder;
    expect(await world.platforms[name].sendOnce(world.url, ORDER)).toBe('send-again');
  });

  test('gets no code into the log or the history by quoting the callback', async () => {
    const { url } = await cannedServer(({ body }) => `cannot read ${body}`, 400);
    const { world } = await start({
      platforms: { [name]: { [name === 'jd' ? 'cardCallbackUrl' : 'callbackUrl']: url } },
      retry: { callback: { maxRetries: 0 } },
    });
    await world.place(ORDER, world.platforms[name]);
    const { history } = await world.until(NUMBER, { parked: true });
    expect(JSON.stringify(history)).toContain('HTTP 400 [withheld');
    expect(world.logLines.join('')).not.toContain('cannot read');
  });
});

test('the http platform reads whole cards in a GET and a cancel, and needs an account for anything else', async () => {
  const { world } = await start();
  const { shop } = world.platforms;
  const { headers } = shop.submission(ORDER);
  await world.place(ORDER);
  await world.expectCleanLedger({ succeeded: 1 });
  const url = `${world.url}/platforms/shop/orders/${NUMBER}`;
  for (const response of [
    await fetch(url, { headers }),
    await fetch(`${url}/cancel`, { method: 'POST', headers }),
  ])
    expect((await response.json()).cards).toEqual(CARDS);
  expect(JSON.parse(shop.calls[0].body).data.cards).toEqual(CARDS);

  for (const product of ['vip', 'unheard-of'])
    expect(await shop.post(world.url, shop.submission({ outOrderId: 'N2', product, account: '' }))).toEqual({
      httpStatus: 400,
      text: expect.stringContaining('account is required'),
    });
  await world.restart({ products: { gift: undefined } });
  expect(await shop.post(world.url, shop.submission(ORDER))).toMatchObject({ httpStatus: 200 });
});

describe.each([
  ['jd', 'cardCallbackUrl', [{ number: '卡 1', secret: 'fine-secret' }, { secret: '密码-secret' }]],
  ['jd2', 'aesKey', [{ number: 'n'.repeat(128), secret: 'fine-secret' }, { secret: 's'.repeat(128) }]],
])('JD platform %s', (name, setting, unfitCards) => {
  test('is asked to query again until the cards are there', async () => {
    const { world, supplied } = await start();
    const jd = world.platforms[name];
    supplied.answer = { status: 'pending' };
    jd.script = () => 'refuse';
    await world.place(ORDER, jd);
    expect(await jd.poll(world.url, NUMBER)).toBe(name === 'jd' ? 'ask-again' : 'processing');
    supplied.answer = { status: 'charged', cards: CARDS };
    await eventually(async () => expect(await jd.poll(world.url, NUMBER)).toBe('succeeded'));
    expect(world.ledger.cardsOf({ platform: name, outOrderId: NUMBER })).toEqual(SECRETS);
  });

  test(`takes no order for cards without ${setting}`, async () => {
    const { world } = await start({ platforms: { [name]: { [setting]: undefined } } });
    expect(await world.platforms[name].place(world.url, ORDER)).toBe('refused');
    expect(world.logLines.join('')).toContain(`need the setting ${setting}`);
  });

  test.each(unfitCards)('leaves a card that its rules cannot carry to a person (%#)', async (card) => {
    const { world } = await start({ retry: { callback: { maxRetries: 1 } } }, [CARDS[0], card]);
    const jd = world.platforms[name];
    await world.place(ORDER, jd);
    const { history } = await world.until(NUMBER, { status: 'CHARGED', parked: true });
    expect(JSON.stringify(history)).toContain('deliver them by hand');
    expect([await jd.poll(world.url, NUMBER), await jd.sendOnce(world.url, ORDER)]).toEqual([
      'ask-again',
      'send-again',
    ]);
    expect(jd.calls).toEqual([]);
    await expectNoCodesKept(world, [card.secret, SECRETS[0]]);
  });

  test('logs no cards in the signed text of a callback that comes back', async () => {
    const { world } = await start();
    const jd = world.platforms[name];
    await world.place(ORDER, jd);
    await world.expectCleanLedger({ succeeded: 1 });
    const form = new URLSearchParams(jd.calls[0].body);
    form.set('sign', 'wrong');
    await jd.post(world.url, { ...jd.query(NUMBER), body: form.toString() });
    expect(world.logs.find(({ signedText }) => signedText).signedText).toMatch(/(data=|product)\[secret\]/);
  });
});

describe('JD’s callbacks, as worked out from its documents', () => {
  async function callbackOf(settingsFor, result) {
    const { url, requests } = await cannedServer({ retCode: '100', code: '0' });
    const settings = platformSettings.parse({ secret: 'testkey', ...settingsFor(url) });
    const platform = await platformTypeOf(settings).connect(settings);
    const now = jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2024-01-01T12:00:00+08:00'));
    afterTest(() => now.mockRestore());
    const order = { orderId: 'B1', outOrderId: '10001', quantity: 1, succeeded: true, ...result };
    expect(await platform.notify(order, callOf())).toEqual({ status: 'delivered' });
    return { path: requests[0].url, ...Object.fromEntries(new URLSearchParams(requests[0].body)) };
  }

  test('game cards', async () => {
    const callback = await callbackOf(
      (url) => ({ type: 'jd-game-card', customerId: '1', callbackUrl: url, cardCallbackUrl: `${url}/cards` }),
      { cards: [{ number: 'C1', secret: 'P1' }] },
    );
    expect(callback).toMatchObject({ path: '/cards', sign: '09c05118352de2cf5ca74909bc6eb329' });
  });

  test('general trade', async () => {
    const aesKey = 'budan-test-key-0budan-test-key-0';
    const callback = await callbackOf(
      (callbackUrl) => ({ type: 'jd-general-trade', vendorId: '1', callbackUrl, aesKey }),
      { cards: [{ number: 'C1', secret: 'P1', expiresAt: '2030-01-01' }] },
    );
    expect(callback).toMatchObject({
      product: 'V60Pq4R2xFXzYYyej3ShDzgSmndqw/3ywefJzYL8dnqTImvGNn1Is7XhgOniMgs6YinRCE0aZKdbJz1BOubMRg==',
      sign: '502eae6ebf62a589c264d32c02a9bd7d',
    });
  });
});

test('a platform module that takes cards gets them in the outcome and in notify, and cannot report them', async () => {
  const source = `export default {
    read: (request) => request.json(),
    answer(outcome, { context }, call) {
      call.log.warn({ outcome }, 'answering');
      if (context) throw new Error(JSON.stringify(outcome));
      return { body: outcome };
    },
    notify: async ({ cards }) => ({ status: 'rejected', message: 'got ' + cards.map(Object.values).join(), summary: cards.length + ' cards' }),
  };`;
  const { world } = await start((world) => ({
    platforms: { mall: { type: 'module', path: world.write('mall.mjs', source) } },
    retry: { callback: { maxRetries: 0 } },
  }));
  const ask = async (reading) =>
    (
      await fetch(`${world.url}/platforms/mall/any`, { method: 'POST', body: JSON.stringify(reading) })
    ).json();
  const order = { type: 'order', outOrderId: NUMBER, product: 'gift', quantity: 2, takesCards: true };
  expect(await ask({ ...order, outOrderId: 'N2', takesCards: false })).toMatchObject({
    reason: 'unknown-product',
  });
  expect(await ask({ ...order, outOrderId: 'N3', product: 'vip' })).toMatchObject({ reason: 'malformed' });
  await ask(order);
  const { history } = await world.until(NUMBER, { parked: true });
  expect(JSON.stringify(history)).toContain('2 cards [withheld');
  // A fresh thread has seen none of the codes.
  await world.restart();
  for (const reading of [order, { type: 'query', outOrderId: NUMBER }])
    expect(await ask(reading)).toMatchObject({ state: 'succeeded', cards: CARDS });
  expect(await ask({ ...order, context: 'throw' })).toMatchObject({ status: 503 });
  await eventually(() => expect(world.logLines.join()).toMatch(/\[secret\][^\n]*answering/));
  await expectNoCodesKept(world);
});
