import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { api } from '../support/admin.ts';
import { eventually, times } from '../support/waiting.ts';
import { World } from '../support/world.ts';

const BEIJING = '3234303121000000e58c97e4baac7ce58c97e4baac7c3130303030307c30313000ad0e15000800000001';
const SUPPLIERS = [
  { name: 'own', costYuan: 49.5 },
  { name: 'juhe', carriers: ['mobile'], costYuan: 48.6 },
  { name: 'jisu', carriers: ['联通'], costYuan: 48.9 },
];

const start = (product = {}, settings = {}) =>
  World.start({
    products: { phone: { routing: 'cheapest', suppliers: SUPPLIERS, ...product } },
    ...settings,
  });
const order = (index, prefix = '138', more = {}) => ({
  outOrderId: `N${index}`,
  product: 'phone',
  account: prefix + String(index).padStart(8, '0'),
  ...more,
});
const route = (world, account, ...args) =>
  world.cliJson('route', '--product', 'phone', '--account', account, ...args);

async function supplierOf(world, placed) {
  await world.place(placed);
  return (await world.until(placed.outOrderId, { status: 'CHARGED_NOTIFIED' })).supplier;
}

test('each number goes to the cheapest supplier of its carrier, and the history and the command say why', async () => {
  const world = await start();
  expect(await supplierOf(world, order(1))).toBe('juhe');
  expect(await supplierOf(world, order(2, '186'))).toBe('jisu');
  expect(await supplierOf(world, order(3, '174'))).toBe('own');
  expect(await supplierOf(world, order(4, '138', { carrier: 'unicom' }))).toBe('jisu');

  expect((await world.cli('orders', 'show', 'N1')).stdout).toContain(
    'to juhe (by cost, ¥48.60; jisu does not serve mobile)',
  );
  expect(await route(world, '+86 186 0000 0002')).toMatchObject({
    ...{ carrier: 'unicom', province: null, suppliers: ['jisu', 'own'] },
    skipped: [{ supplier: 'juhe', reason: 'juhe does not serve unicom' }],
  });
  expect(
    (await api(world, 'route?product=phone&account=13800000001&quantity=2&priceYuan=99.6')).body,
  ).toMatchObject({
    suppliers: ['own'],
    skipped: [{ reasonCode: { code: 'route-single-unit' } }, { reasonCode: { code: 'route-single-unit' } }],
  });
});

test('provinces come from phoneData, and from the platform before that', async () => {
  const suppliers = [{ name: 'juhe', provinces: ['北京市'] }, { name: 'jisu', provinces: '广东' }, 'own'];
  const world = await World.create({ phoneData: './phone.dat', products: { phone: { suppliers } } });
  writeFileSync(join(world.folder, 'phone.dat'), Buffer.from(BEIJING, 'hex'));
  await world.serve();
  expect(await route(world, '13800130001')).toMatchObject({ province: '北京', suppliers: ['juhe', 'own'] });
  expect(await supplierOf(world, order(130001))).toBe('juhe');
  expect(await supplierOf(world, order(130002, '138', { province: '广东省' }))).toBe('jisu');

  const { pdd } = world.platforms;
  const form = pdd.signed({ outOrderNo: 'P1', mobile: '13800130003', parPrice: 'phone', province: '广东' });
  await fetch(`${world.url}/platforms/pdd/mobileService/orderTelFee?${new URLSearchParams(form)}`);
  await world.until('P1', { supplier: 'jisu' });
});

test('a number that no supplier serves is parked, never failed, and goes on when one is added', async () => {
  const world = await start({ suppliers: SUPPLIERS.slice(1) });
  await world.place(order(1, '199'));
  await world.until('N1', { status: 'RECEIVED', parkedReasonCode: { code: 'no-route', carrier: 'telecom' } });
  await world.restart({ products: { phone: { suppliers: SUPPLIERS } } });
  await world.until('N1', { status: 'CHARGED_NOTIFIED', supplier: 'own' });
});

test('a pause of one carrier moves only its orders, and one with nowhere to go waits until the pause ends by itself', async () => {
  const world = await start({ suppliers: [{ name: 'juhe', costYuan: 48 }, SUPPLIERS[2]] });
  await world.cliJson('pause', '--supplier', 'juhe', '--carrier', 'unicom', '--note', 'for the night');
  expect(await supplierOf(world, order(1, '186'))).toBe('jisu');
  expect(await supplierOf(world, order(2))).toBe('juhe');
  expect((await world.cli('status')).stdout).toMatch(/supplier:juhe .* unicom paused by .*: for the night/);
  expect((await route(world, '18600000001')).skipped).toMatchObject([{ reason: 'juhe is paused' }]);
  await world.cliJson('resume', '--supplier', 'juhe', '--carrier', '联通');
  expect((await route(world, '18600000001')).suppliers).toEqual(['juhe', 'jisu']);

  const until = Date.now() + 3000;
  expect(await api(world, 'pause', { supplier: 'juhe', product: 'phone', until })).toMatchObject({
    status: 200,
  });
  expect(await supplierOf(world, order(3))).toBe('juhe');
  expect(
    world.suppliers.juhe.calls.find(({ subject }) => subject === '13800000003').at,
  ).toBeGreaterThanOrEqual(until);
});

test.each([
  [['--platform', 'shop', '--carrier', 'mobile'], 'only with a supplier'],
  [['--supplier', 'juhe', '--product', 'nothing'], 'product nothing is not configured'],
  [['--supplier', 'juhe', '--until', '2020-01-01'], 'must be in the future'],
  [['--supplier', 'juhe', '--until', 'soon'], 'must be a time'],
])('pause %j is refused', async (args, message) => {
  expect(await (await World.create()).cli('pause', ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test('a pause with an end does not cut short one without', async () => {
  const world = await World.create();
  await world.cliJson('pause', '--all');
  expect(await world.cli('pause', '--all', '--until', '1h')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('with no end'),
  });
});

test('a run of declines for one carrier rests that route, and the overview shows each route', async () => {
  const world = await start(
    { routing: 'listed', suppliers: [{ name: 'juhe', costYuan: 48 }, 'own'] },
    { circuitBreaker: { failures: 3, pause: '1h' } },
  );
  world.suppliers.juhe.script = ({ kind, subject }) =>
    kind === 'charge' && subject.startsWith('138') ? 'decline' : undefined;
  for (const index of times(5, (each) => each)) expect(await supplierOf(world, order(index))).toBe('own');
  expect(await supplierOf(world, order(9, '186'))).toBe('juhe');
  expect(world.suppliers.juhe.calls.filter(({ fault }) => fault)).toHaveLength(3);

  await eventually(async () =>
    expect((await api(world, 'status')).body.routes).toMatchObject([
      { carrier: 'mobile', supplier: 'own', requests: 5, charged: 5, meanMarginFen: 30, marginFen: 150 },
      { carrier: 'mobile', supplier: 'juhe', requests: 3, charged: 0, meanMarginFen: null, isResting: true },
      { carrier: 'unicom', supplier: 'juhe', requests: 1, charged: 1, meanDurationMs: expect.any(Number) },
    ]),
  );
  expect((await route(world, '13800000001')).suppliers).toEqual(['own', 'juhe']);
});

test('best leaves a cheap supplier that fails, and still knows so after a restart', async () => {
  const world = await start({ routing: 'best' });
  world.suppliers.juhe.script = ({ kind }) => (kind === 'charge' ? 'fail-later' : undefined);
  for (const index of times(20, (each) => each)) await supplierOf(world, order(index));
  const sends = () => world.suppliers.juhe.calls.filter(({ kind }) => kind === 'charge').length;
  expect(sends()).toBeLessThan(6);
  await world.restart();
  expect(world.service.app.services.routeMonitor.conditions().scores.get('juhe mobile phone')).toMatchObject({
    successes: 0,
  });
  expect((await route(world, '13800000001')).suppliers).toEqual(['own', 'juhe']);
});

test('a product has its own retry policies', async () => {
  const world = await start({ retry: { check: { maxRetries: 2 } } });
  world.suppliers.juhe.pendingMs = 3_600_000;
  await world.place(order(1));
  await world.until('N1', { story: ['send pending', 'query pending', 'query pending', 'parked'] });
});

test('an order is never filled at a known loss, until a person names it and accepts that', async () => {
  const world = await start();
  world.suppliers.juhe.script = () => 'decline';
  await world.place(order(1, '138', { priceFen: 4800 }));
  await world.place(order(2, '138', { priceFen: 4900 }));
  await world.untilAll(2, { parkedReasonCode: { code: 'at-a-loss' } });
  await world.runJob({ includeParked: true });
  expect(await world.cli('orders', 'repush', '--parked', '--accept-price', '--note', 'x')).toMatchObject({
    code: 2,
  });
  expect((await world.cli('orders', 'repush', 'N1', '--note', 'x')).stdout).toContain('only at a loss');
  expect(world.suppliers.own.calls).toEqual([]);

  await world.cliJson('orders', 'repush', 'N1', 'N2', '--accept-price', '--note', 'a promotion');
  await world.expectCleanLedger({ succeeded: 2 });
});

test('a product may allow a loss', async () => {
  expect(await supplierOf(await start({ allowLoss: true }), order(1, '138', { priceFen: 4800 }))).toBe(
    'juhe',
  );
});

test('an order that keeps its supplier’s old code is held to that code’s cost', async () => {
  const world = await start({ suppliers: [{ name: 'own', code: 'OLD', costYuan: 49.5 }] });
  await api(world, 'pause', { supplier: 'own' });
  await world.place(order(1));
  await world.restart({ products: { phone: { suppliers: [{ name: 'own', code: 'NEW', costYuan: 60 }] } } });
  await api(world, 'resume', { supplier: 'own' });
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(world.suppliers.own.calls[0].body).toContain('OLD');
});
