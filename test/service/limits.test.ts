import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const PER_ACCOUNT = { products: { phone: { limits: { ordersPerAccountPerDay: 5 } } } };
const perDay = (yuanPerDay) => ({ platforms: { shop: { limits: { yuanPerDay } } } });
const count = (verdicts, verdict) => verdicts.filter((each) => each === verdict).length;

/** Sends each order twice at once, to different nodes. */
async function burst(world, orders) {
  const urls = [world.url, (await world.serveInProcessOfItsOwn()).url];
  const place = (order) => Promise.all(urls.map((url) => world.platforms.shop.place(url, order)));
  const verdicts = await Promise.all(orders.map(place));
  expect(verdicts.filter(([first, second]) => first !== second)).toEqual([]);
  return verdicts.map(([verdict]) => verdict);
}

test('an order over the quantity is refused like one for an unknown product, and stays refused', async () => {
  const world = await World.start({ products: { vip: { limits: { quantity: 2 } } } });
  const { shop, pdd } = world.platforms;
  const over = { ...orderNumber(1), quantity: 3 };
  expect(await shop.post(world.url, shop.submission(over))).toMatchObject({
    httpStatus: 422,
    text: expect.stringContaining('the quantity is over'),
  });
  expect(JSON.parse((await pdd.post(world.url, pdd.submission(over))).text)).toMatchObject({
    resultCode: 15,
  });
  await world.place({ ...orderNumber(2), quantity: 2 });
  await world.restart({ products: { vip: { limits: undefined } } });
  expect(await shop.place(world.url, over)).toBe('refused');
  expect(await world.orders({ outOrderIds: ['N1'] })).toMatchObject(
    Array(2).fill({ failureCode: { code: 'over-quantity' } }),
  );
});

describeEachDatabase('daily limits', (newDatabase) => {
  test('on an account hold exactly under a burst on two nodes, however its number is typed', async () => {
    const world = await World.start({ database: await newDatabase(), ...PER_ACCOUNT });
    const spelling = (index) => (index % 2 ? '+86 138 0000 0001' : '13800000001');
    const verdicts = await burst(
      world,
      times(40, (index) => ({ ...orderNumber(index, 'phone'), account: spelling(index) })),
    );
    expect(count(verdicts, 'accepted')).toBe(5);
    await world.place(orderNumber(100, 'phone'));
    await world.place({ ...orderNumber(101), account: '13800000001' });
  });

  test('on a platform hold to the fen under a burst on two nodes', async () => {
    const world = await World.start({ database: await newDatabase(), ...perDay(314.99) });
    expect(
      count(
        await burst(
          world,
          times(60, (index) => orderNumber(index)),
        ),
        'accepted',
      ),
    ).toBe(20);
    await world.place({ ...orderNumber(100), priceFen: 1499 });
    expect(await world.platforms.shop.place(world.url, { ...orderNumber(101), priceFen: 1 })).toBe('refused');
    await world.place(orderNumber(102), world.platforms.pdd);
    await world.expectCleanLedger({ succeeded: 22 });
  });

  test('count the imported orders of the day, until they fail', async () => {
    const world = await World.start({ database: await newDatabase(), ...perDay(45) });
    await world.cliJson('pause', '--supplier', 'own');
    await world.place(orderNumber(1));
    const rows = [
      'outOrderId,platform,status,product,account,priceYuan',
      'I1,shop,RECEIVED,vip,a,15',
      'I2,shop,RECEIVED,vip,b,15',
    ];
    await world.cliJson('orders', 'import', join(world.folder, world.write('old.csv', rows.join('\n'))));
    const place = (index) => world.platforms.shop.place(world.url, orderNumber(index));
    expect(await place(2)).toBe('refused');
    await world.cliJson('orders', 'cancel', 'I1', '--note', 'x');
    expect([await place(3), await place(4)]).toEqual(['accepted', 'refused']);
  });

  test('count no order that has failed', async () => {
    const limits = { products: { vip: { limits: { ordersPerAccountPerDay: 1 } } }, ...perDay(15) };
    const world = await World.start({ database: await newDatabase(), ...limits });
    world.suppliers.own.script = ({ nth }) => (nth === 1 ? 'bad-account' : undefined);
    const place = (outOrderId) => world.platforms.shop.place(world.url, { ...orderNumber(1), outOrderId });
    expect(await place('A')).toBe('accepted');
    await world.until('A', { status: 'FAILED_NOTIFIED' });
    expect([await place('B'), await place('C')]).toEqual(['accepted', 'refused']);
  });

  test('count the orders from before the limit was set, or from while it was off', async () => {
    const world = await World.start({ database: await newDatabase(), ...perDay(1000) });
    await world.place(orderNumber(1));
    await world.restart({ platforms: { shop: { limits: undefined } } });
    await world.place(orderNumber(2, 'either'));
    await world.restart(perDay(80));
    await world.place(orderNumber(3));
    expect(await world.platforms.shop.place(world.url, { ...orderNumber(4), priceFen: 1 })).toBe('refused');
  });
});

test('a day ends at midnight in the configured zone', async () => {
  const world = await World.create({
    timezone: 'Pacific/Kiritimati',
    products: { vip: { limits: { ordersPerAccountPerDay: 1 } } },
    ...perDay(30),
  });
  const today = new Intl.DateTimeFormat('sv', { timeZone: world.settings.timezone }).format();
  const midnight = Date.parse(`${today}T00:00:00+14:00`);
  const rows = [
    [1, midnight - 1],
    [2, midnight],
  ].map(([index, at]) => `shop,O${index},vip,${orderNumber(index).account},CHARGED_NOTIFIED,15,${at}`);
  world.write(
    'old.csv',
    ['platform,outOrderId,product,account,status,priceYuan,receivedAt', ...rows].join('\n'),
  );
  await world.cliJson('orders', 'import', `${world.folder}/old.csv`);
  await world.serve();
  const verdicts = [];
  for (const index of [2, 1, 3])
    verdicts.push(await world.platforms.shop.place(world.url, orderNumber(index)));
  expect(verdicts).toEqual(['refused', 'accepted', 'refused']);
});
