import { describe, expect, test } from '@jest/globals';
import iconv from 'iconv-lite';
import { platformSettings, platformTypeOf } from '#src/adapters/platforms/platform-types.js';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { lockSqlite } from '../support/sqlite-lock.ts';
import { eventually, latch } from '../support/waiting.ts';
import { jdOrder, World } from '../support/world.ts';

const ORDER = jdOrder(1);
const MINIMUM = { products: { vip: { minPriceYuan: 10 } } };

/** The codes of each protocol for the same situations. */
const PROTOCOLS = {
  jd: {
    codeOf: (text) => JSON.parse(text).retCode,
    codes: {
      processing: '100',
      succeeded: '100',
      failed: '123',
      askAgain: '999',
      badSign: '106',
      product: '107',
      price: '111',
      malformed: '104',
      barred: '101',
    },
  },
  jd2: {
    codeOf: (text) => JSON.parse(text).code,
    codes: {
      processing: 'JDO_201',
      succeeded: 'JDO_200',
      failed: 'JDO_200',
      askAgain: 'JDO_500',
      badSign: 'JDO_304',
      product: 'JDO_302',
      price: 'JDO_303',
      malformed: 'JDO_303',
      barred: 'JDO_200',
    },
  },
};

describe.each(Object.entries(PROTOCOLS))('platform %s', (name, { codeOf, codes }) => {
  async function start(settings = {}) {
    const world = await World.start(settings);
    const jd = world.platforms[name];
    const ask = async (submission) => {
      const { text } = await jd.post(world.url, submission);
      return [codeOf(text), jd.read(text)];
    };
    return {
      world,
      jd,
      ask,
      order: (order) => ask(jd.submission(order)),
      query: ({ outOrderId }) => ask(jd.query(outOrderId)),
    };
  }

  test('takes an order with a 64-bit number, records its price, answers queries and calls back', async () => {
    const { world, order, query } = await start(MINIMUM);
    const answering = latch();
    world.suppliers.own.script = () => answering.opened;
    const placed = { ...ORDER, quantity: 2, priceFen: 2001 };
    expect(await order(placed)).toEqual([codes.processing, 'processing']);
    expect(await query(placed)).toEqual([codes.processing, 'processing']);
    answering.open();
    await world.until('9007199254740993', { status: 'CHARGED_NOTIFIED', priceFen: 2001, quantity: 2 });
    expect([await query(placed), await order(placed)]).toEqual(Array(2).fill([codes.succeeded, 'succeeded']));
    expect(world.ledger.resultsOf({ platform: name, ...placed })).toEqual(['succeeded']);
  });

  test('reports a failed order as failed, by callback and to the query that follows', async () => {
    const { world, order, query } = await start();
    world.suppliers.own.script = () => 'bad-account';
    await order(ORDER);
    await world.until(ORDER.outOrderId, { status: 'FAILED_NOTIFIED' });
    expect(await query(ORDER)).toEqual([codes.failed, 'failed']);
    expect(world.ledger.resultsOf({ platform: name, ...ORDER })).toEqual(['failed']);
  });

  test('stores each final refusal first, so that a later copy is refused too and never charged', async () => {
    const { world, order, query } = await start(MINIMUM);
    const refusals = [
      [{ ...jdOrder(1), product: 'new' }, codes.product],
      [{ ...jdOrder(2), quantity: 2, priceFen: 1999 }, codes.price],
      [{ ...jdOrder(3), account: '' }, codes.malformed],
    ];
    for (const [refused, code] of refusals) expect(await order(refused)).toEqual([code, 'failed']);
    await world.restart({ products: { vip: { minPriceYuan: undefined }, new: { suppliers: ['own'] } } });
    for (const [refused, code] of refusals) {
      expect([
        await order({ ...refused, account: refused.account || 'mended' }),
        await query(refused),
      ]).toEqual(Array(2).fill([code, 'failed']));
    }
    expect(world.suppliers.own.calls).toEqual([]);
  });

  test('never has a held order refunded: other content, a malformed copy or a bad signature get "ask again"', async () => {
    const { world, jd, ask, order } = await start();
    await order(ORDER);
    for (const change of [{ account: 'other' }, { account: 'other' }, { product: 'none' }, { account: '' }]) {
      expect(await order({ ...ORDER, ...change })).toEqual([codes.askAgain, 'ask-again']);
    }
    for (const signed of [jd.submission(ORDER), jd.query(ORDER.outOrderId)]) {
      expect(await ask({ ...signed, body: `${signed.body}0` })).toEqual([codes.badSign, 'ask-again']);
    }
    expect((await ask(jd.query('"x"')))[1]).toBe('ask-again');
    expect(await world.cliJson('discrepancies', 'list')).toMatchObject(
      Array(2).fill({ kind: 'order-conflict', outOrderId: ORDER.outOrderId }),
    );
    await world.until(ORDER.outOrderId, { status: 'CHARGED_NOTIFIED', account: ORDER.account });
  });

  test('is told to ask again about an unknown order, which can then still arrive', async () => {
    const { jd, ask, order, query } = await start();
    expect(await query(ORDER)).toEqual([codes.askAgain, 'ask-again']);
    const misdirected = { ...jd.query(ORDER.outOrderId), path: jd.submission(ORDER).path };
    expect(await ask(misdirected)).toEqual([codes.askAgain, 'ask-again']);
    expect(await order(ORDER)).toEqual([codes.processing, 'processing']);
  });

  test('with unknownOrders: no-such-order, hears so only once the number can never be charged', async () => {
    const { world, order, query } = await start({
      platforms: { [name]: { unknownOrders: 'no-such-order' } },
    });
    const other = await lockSqlite(world);
    expect([await query(ORDER), await order(jdOrder(2))]).toEqual(
      Array(2).fill([codes.askAgain, 'ask-again']),
    );
    other.close();
    await eventually(async () => expect(await query(ORDER)).toEqual([codes.barred, 'failed']));
    expect(await order(ORDER)).toEqual([codes.barred, 'failed']);
    expect(await world.order(ORDER.outOrderId)).toMatchObject({ status: 'FAILED_NOTIFIED', history: [] });
  });
});

test('game-card data is read in the configured encoding, and data in another is asked for again', async () => {
  const world = await World.start();
  const { jd } = world.platforms;
  const data = iconv.encode(
    '{"orderId":"1","skuId":"vip","gameAccount":"玩家一号","buyNum":"1","totalPrice":"15.0"}',
    'gbk',
  );
  expect(JSON.parse((await jd.post(world.url, jd.enveloped('/order', data))).text)).toEqual({
    retCode: '999',
    retMessage: 'data is not UTF-8',
  });
  await world.restart({ platforms: { jd: { encoding: 'gbk' } } });
  await jd.post(world.url, jd.enveloped('/order', data));
  expect(await world.order('1')).toMatchObject({ account: '玩家一号', priceFen: 1500 });
});

test('a general trade answer has JD’s number as a bare integer, and none at all for a stranger', async () => {
  const world = await World.start();
  const { jd2 } = world.platforms;
  const { text } = await jd2.post(world.url, jd2.submission(ORDER));
  expect(text).toContain('"jdOrderNo":9007199254740993');
  expect(JSON.parse(text)).toMatchObject({
    agentOrderNo: (await world.order(ORDER.outOrderId)).orderId,
    signType: 'MD5',
  });
  expect((await jd2.post(world.url, { ...jd2.query('5'), body: 'jdOrderNo=5' })).text).not.toContain(
    'jdOrderNo',
  );
});

async function callBack(written, answer, result = {}) {
  const { url, requests } = await cannedServer(answer);
  const settings = platformSettings.parse({ ...written, secret: 's', callbackUrl: url });
  const { status } = await platformTypeOf(settings)
    .connect(settings)
    .notify({ orderId: 'OURS', outOrderId: '7', quantity: 2, succeeded: true, ...result }, callOf());
  return { status, form: Object.fromEntries(new URLSearchParams(requests[0].body)) };
}

const GAME_CARD = { type: 'jd-game-card', customerId: '1' };
const GENERAL_TRADE = { type: 'jd-general-trade', vendorId: '1201' };

test('a game-card failure gives the buyer a short reason, in GBK, stamped in China time', async () => {
  const { form } = await callBack(GAME_CARD, {}, { succeeded: false, failure: 'account-declined' });
  expect(JSON.parse(new TextDecoder('gbk').decode(Buffer.from(form.data, 'base64')))).toEqual({
    orderId: '7',
    orderStatus: '2',
    failedCode: 113,
    failedReason: '充值账号有误',
  });
  const stampedAt = Date.parse(
    form.timestamp.replace(/(....)(..)(..)(..)(..)(..)/, '$1-$2-$3T$4:$5:$6+08:00'),
  );
  expect(Math.abs(Date.now() - stampedAt)).toBeLessThan(60_000);
});

test('a general trade callback has the documented fields', async () => {
  const { form } = await callBack(GENERAL_TRADE, {});
  expect(form).toEqual({
    vendorId: '1201',
    jdOrderNo: '7',
    agentOrderNo: 'OURS',
    produceStatus: '1',
    quantity: '2',
    timestamp: expect.any(String),
    sign: expect.any(String),
  });
});

test.each([
  [GAME_CARD, { retCode: 100 }, 'delivered'],
  [GAME_CARD, { retCode: '106' }, 'unavailable'],
  [GAME_CARD, { retCode: '101' }, 'rejected'],
  [GAME_CARD, { code: '0' }, 'unknown'],
  [GENERAL_TRADE, { code: 0 }, 'delivered'],
  [GENERAL_TRADE, { code: '11' }, 'unavailable'],
  [GENERAL_TRADE, { code: '13' }, 'rejected'],
  [GENERAL_TRADE, 'null', 'unknown'],
])('%j reads the answer %j as %s', async (written, answer, status) => {
  expect(await callBack(written, answer)).toMatchObject({ status });
});
