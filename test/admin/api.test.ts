import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { z } from 'zod';
import { loadConfig } from '#src/app/config/load.js';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK, raiseDiscrepancy } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import { CARD_SETTINGS, orderCards } from '../support/card-stock.ts';
import { offlineConfig } from '../support/configs.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { ROOT } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';
import { ADMIN_TOKEN, merged, orderNumber, World } from '../support/world.ts';

const SETTINGS = merged(OPERATORS, QUICK_TO_PARK);

describeEachDatabase('the admin API', (newDatabase) => {
  const start = async () => Apps.start({ database: await newDatabase(), ...SETTINGS });

  test('lists orders by each filter, and pages through them without a gap or a repeat', async () => {
    const { world } = await start();
    await Promise.all(times(20, (index) => world.place(orderNumber(index + 10))));
    await world.place(orderNumber(3, 'phone'));
    await world.expectCleanLedger();
    await parkOrders(world, [1], 'platform');
    await parkOrders(world, [2], 'supplier');

    const numbers = async (query) =>
      (await api(world, `orders?${query}`)).body.map(({ outOrderId }) => outOrderId);
    const { orderId, requestId, parkedReason } = await world.order('N2');
    for (const search of ['N2', '+86 138 0000 0002', orderId, requestId])
      expect(await numbers(new URLSearchParams({ search }))).toEqual(['N2']);
    expect(await numbers('parked=true')).toEqual(['N2', 'N1']);
    expect(await numbers('parked=false&status=PDD1,PDD3')).toEqual([]);
    expect(await numbers('status=PDD4&status=CHARGING&platform=shop')).toEqual(['N2', 'N1']);
    expect(await numbers(new URLSearchParams({ reason: parkedReason }))).toEqual(['N2']);
    expect(await numbers('supplier=juhe&status=CHARGED_NOTIFIED')).toEqual(['N3']);

    for (const [filter, count] of [
      ['', 23],
      ['status=CHARGED_NOTIFIED,CHARGED', 22],
      ['supplier=own', 22],
      ['parked=true', 2],
    ]) {
      const paged = [];
      for (let page = [{}]; page.length > 0; paged.push(...page))
        page = (
          await api(
            world,
            `orders?${filter}&limit=4${paged.length > 0 ? `&before=${paged.at(-1).orderId}` : ''}`,
          )
        ).body;
      expect(paged.map(({ outOrderId }) => outOrderId)).toEqual(await numbers(filter));
      expect(paged).toHaveLength(count);
    }
  });

  test('every path answers as its OpenAPI schema says, and history names the operator', async () => {
    const apps = await start();
    const { world } = apps;
    await parkOrders(world, [1], 'platform');
    await parkOrders(world, [2], 'supplier');
    await raiseDiscrepancy(world, 'N1');
    await apps.park('m1', { instance: 'gone' });
    const { body: document } = await api(world, 'openapi.json');
    expect(await new Validator().validate(document)).toEqual({ valid: true });

    const untried = new Set(Object.keys(document.paths).filter((path) => path.startsWith('/api/')));
    const call = async (path, body?, template = path.split('?')[0]) => {
      const answer = await api(world, path, body, 'lead-token');
      expect(answer).toMatchObject({ status: 200 });
      const operation = document.paths[`/api/${template}`][body ? 'post' : 'get'];
      z.fromJSONSchema(operation.responses[200].content['application/json'].schema).parse(answer.body);
      if (body) z.fromJSONSchema(operation.requestBody.content['application/json'].schema).parse(body);
      untried.delete(`/api/${template}`);
      return answer.body;
    };

    const [{ orderId, version }] = await call('orders?outOrderId=N2');
    expect(await call('orders/selection?action=resolve&as=charged&parked=true')).toEqual({
      versions: { [orderId]: version },
      names: { [orderId]: 'N2' },
      more: false,
    });
    expect(await call('orders/missing?numbers=N2,N9')).toEqual({ unknown: ['N9'], filteredOut: [] });
    expect(await call('orders/cancel', { outOrderId: ['N2', 'N9'], note: 'n' })).toMatchObject({
      done: 0,
      refused: 2,
    });
    expect(await call('orders/park', { orderId: [orderId], note: 'n', dryRun: true })).toMatchObject({
      done: 1,
    });
    expect(await call('pause', { platform: 'shop' })).toEqual({ paused: ['platform:shop'] });
    expect(
      await call('orders/resolve', { orderId: [orderId], as: 'failed', note: 'asked them' }),
    ).toMatchObject({ done: 1 });
    expect((await call('status')).destinations).toContainEqual(
      expect.objectContaining({ backlog: 1, pause: expect.objectContaining({ actor: 'lead' }) }),
    );
    await call('resume', { platform: 'shop' });
    expect(await call('orders/repush', { status: ['PDD3'], note: 'shop is back' })).toMatchObject({
      done: 1,
    });
    await world.expectCleanLedger({ succeeded: 1, failed: 1 });
    expect((await call(`orders/${orderId}`, undefined, 'orders/{orderId}')).history).toContainEqual(
      expect.objectContaining({ action: 'resolved as failed', actor: 'lead', note: 'asked them' }),
    );

    const [{ deliveryId }] = await call('messages?state=parked');
    expect(Object.keys((await call('messages/selection?action=resend&app=crm')).versions)).toEqual([
      deliveryId,
    ]);
    for (const action of ['release', 'resend', 'discard'])
      expect(await call(`messages/${action}`, { deliveryId: [deliveryId] })).toMatchObject({ done: 1 });
    expect(await call(`messages/${deliveryId}`, undefined, 'messages/{deliveryId}')).toMatchObject({
      state: 'discarded',
      payloadJson: '{"id":"m1"}',
    });

    expect(await call('discrepancies/totals')).toMatchObject({ count: 1, withoutAmount: 1 });
    expect(await call('discrepancies/selection')).toMatchObject({ count: 1 });
    expect(await call('discrepancies/close', { id: ['d-N1'], note: 'refunded' })).toEqual({
      closed: ['d-N1'],
      notOpen: [],
      changed: [],
    });
    expect(await call('discrepancies?all=true')).toMatchObject([{ closed: { actor: 'lead' } }]);
    await eventually(async () =>
      expect((await call('activity?range=24h')).total).toMatchObject({
        received: 2,
        succeeded: 1,
        failed: 1,
        ackP99Ms: expect.any(Number),
      }),
    );
    expect(await call('session')).toMatchObject({ name: 'lead', access: 'full' });

    expect(await call('summary')).toMatchObject([{ succeeded: 1, failed: 1 }]);
    expect(await call('summary/totals')).toMatchObject({ total: { orders: 2 } });
    expect(await call('reconciled')).toMatchObject({ total: { reconciledDays: 0 } });
    await call('jobs/retry-failed-orders/run', { limit: 5, dryRun: true });
    await world.cliJson('job', 'run', 'retry-messages', '{"id":9007199254740993}');
    expect(await call('job-runs')).toMatchObject([
      {
        job: 'retry-messages',
        parametersJson: '{"id":9007199254740993}',
        state: 'finished',
        report: { notFound: ['9007199254740993'] },
      },
      { job: 'retry-failed-orders', actor: 'lead' },
    ]);
    expect(await call('db/recover', { dryRun: true })).toMatchObject({ wasStopped: false, inDoubt: 0 });
    const testOrder = { supplier: 'juhe', product: 'phone', account: '13800000009', charge: true };
    expect(await call('check', testOrder)).toMatchObject({ ok: true, order: { costFen: 4950 } });
    await call('route?product=phone&account=13800000009');
    for (const action of ['reverse', 'unreverse', 'charge-again', 'refund'])
      expect(await call(`orders/${action}`, { orderId: [orderId], note: 'n' })).toMatchObject({ done: 0 });

    await world.service.reload(() => loadConfig(world.configure(CARD_SETTINGS).configFile));
    const upload = async (path, text) => {
      const answer = await api(world, path, text, 'lead-token');
      const template = `/api/${path.split('?')[0]}`;
      untried.delete(template);
      const { schema } = document.paths[template].post.responses[200].content['application/json'];
      return z.fromJSONSchema(schema).parse(answer.body);
    };
    expect(await upload('cards/import?product=gift', 'secret\nA1\nA2')).toMatchObject({ imported: 2 });
    expect(await upload('cards/remove?note=n', 'secret\nA1')).toMatchObject({ removed: 1 });
    expect(await call('cards/stock')).toMatchObject([{ product: 'gift', available: 1 }]);
    expect(await call('cards/history')).toMatchObject([{ actor: 'lead' }, { actor: 'lead' }]);
    expect(await call('cards/release', { note: 'n' })).toMatchObject({ released: 0 });
    expect(await call('cards/rekey', {})).toEqual({ rekeyed: 0, unreadable: 0 });
    world.suppliers.own.script = () => 'drop-request';
    await orderCards(world, 'C1', 1, 'bought');
    const waiting = await world.until('C1', { parked: true });
    expect(await upload(`cards/give?orderId=${waiting.orderId}&note=n`, 'secret\nB1')).toMatchObject({
      given: 1,
    });
    expect((await call('cards/show', { orderId: waiting.orderId, note: 'n' })).cards).toMatchObject([
      { secret: 'B1' },
    ]);
    const old = 'outOrderId,status,product,account\nO1,CHARGED_NOTIFIED,vip,a';
    expect(await upload('orders/import?platform=shop', old)).toMatchObject({ imported: 1 });
    expect([...untried].filter((path) => !/jobs\/|export|statements/.test(path))).toEqual([]);
  });
});

test('no token, a cookie or a read-only token changes nothing, on any path', async () => {
  const world = await World.start(SETTINGS);
  const { paths } = (await api(world, 'openapi.json', undefined, 'support-token')).body;
  const adminPaths = Object.keys(paths).filter((path) => path.startsWith('/api/'));
  expect(adminPaths.length).toBeGreaterThan(20);
  for (const path of [...adminPaths, '/metrics', '/api/openapi.json']) {
    const method = paths[path]?.post ? 'POST' : 'GET';
    const headers = { cookie: `token=${ADMIN_TOKEN}`, origin: 'http://127.0.0.1:1' };
    const response = await fetch(`${world.service.adminUrl}${path}?token=${ADMIN_TOKEN}`, {
      method,
      headers,
    });
    expect([path, response.status, response.headers.get('access-control-allow-origin')]).toEqual([
      path,
      401,
      null,
    ]);
    if (method === 'POST')
      expect((await api(world, path.slice(5), { all: true }, 'support-token')).status).toBe(403);
  }
  const { headers } = await fetch(world.service.adminUrl);
  expect(headers.get('content-security-policy')).toMatch(/default-src 'none'.*frame-ancestors 'none'/);

  await world.service.reload(() => ({
    ...world.service.app.config,
    admin: { ...world.service.app.config.admin, operators: new Map() },
  }));
  expect((await api(world, 'status', undefined, 'support-token')).status).toBe(401);
});

test("a re-push by filter leaves an operator's hold alone, and a park by filter leaves the parked their reason", async () => {
  const world = await World.start(QUICK_TO_PARK);
  await parkOrders(world, [1], 'platform');
  await api(world, 'pause', { supplier: 'own' });
  await world.place(orderNumber(2));
  expect(
    (await api(world, 'orders/park', { platform: 'shop', note: 'topped up by hand' })).body.orders,
  ).toMatchObject([{ outOrderId: 'N2' }]);
  await api(world, 'resume', { supplier: 'own' });
  expect((await api(world, 'orders/repush', { parked: true, note: 'n' })).body.orders).toMatchObject([
    { outOrderId: 'N1' },
  ]);
  expect(await world.order('N2')).toMatchObject({ status: 'RECEIVED', parked: true });
});

test('a request that is misspelt, unbounded or in the wrong place is refused', async () => {
  const world = await World.start();
  for (const [path, body, status, detail] of [
    ['orders?suplier=own', undefined, 400, 'suplier is not a known name'],
    ['orders?since=yesterday', undefined, 400, 'since must be'],
    ['orders?limit=5000', undefined, 400, 'limit must be'],
    ['orders/NOSUCH', undefined, 404, 'there is no order NOSUCH'],
    ['orders/cancel', { note: 'n' }, 400, 'give order numbers'],
    ['orders/cancel', { orderId: [], note: 'n' }, 400, 'must not be an empty list'],
    ['orders/cancel', { parked: true }, 400, 'note is required'],
    ['orders/cancel?dryRun=true', { parked: true, note: 'n' }, 400, 'go in the body'],
    ['orders/selection?action=cancel', undefined, 400, 'give order numbers'],
    ['messages/discard', {}, 400, 'give message ids'],
    ['pause', {}, 400, 'give one of'],
  ])
    expect(await api(world, path, body)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(detail) },
    });
});

test.each([
  [
    { admin: { token: 'same', operators: { a: { token: 'same' } } } },
    'admin.operators.a and admin have the same token',
  ],
  [{ admin: { token: 't', operators: { admin: { token: 'u' } } } }, 'must have another name'],
  [{ admin: { token: 'shop-token' } }, 'admin has the token of a platform'],
  [{ retention: { history: '6m' } }, 'retention.history must be at least 1d'],
  [{ xxlJob: { adminUrl: 'http://127.0.0.1:1' } }, 'xxlJob.accessToken is required'],
  [{ xxlJob: { adminUrl: 'http://127.0.0.1:1', accessToken: 'default_token' } }, 'must be one of your own'],
  [
    { xxlJob: { adminUrl: 'http://127.0.0.1:1', accessToken: 'own', listen: '0.0.0.0:9999' } },
    'xxlJob.url is required',
  ],
])('the settings %j are refused', (settings, cause) => {
  expect(() => offlineConfig(settings)).toThrow(cause);
});

test('the metrics count what happened, and hold every name that the example rules use', async () => {
  const world = await World.start(QUICK_TO_PARK);
  await world.place(orderNumber(1));
  await world.expectCleanLedger();
  await parkOrders(world, [2], 'platform');
  await api(world, 'jobs/check-balances/run', {});
  await api(world, 'pause', { supplier: 'own' });
  await world.place(orderNumber(3));

  const text = await (
    await fetch(`${world.service.adminUrl}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })
  ).text();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'budan_ack_duration_seconds_count{platform="shop"} 3',
      'budan_orders_received_total{platform="shop"} 3',
      'budan_orders_finished_total{platform="shop",result="succeeded"} 1',
      'budan_calls_total{destination="supplier:own",call="send",answer="charged"} 2',
      'budan_call_duration_seconds_count{destination="platform:shop",call="callback"} 2',
      'budan_backlog{destination="supplier:own"} 1',
      'budan_paused{destination="supplier:own"} 1',
      'budan_breaker_open{destination="supplier:own"} 0',
      'budan_parked{kind="order"} 1',
      'budan_pool_tasks 0',
      'budan_database_up 1',
    ]),
  );
  expect(text).toMatch(/^budan_backlog_age_seconds\{destination="supplier:own"\} (?!0$)[\d.]+$/m);
  const names = new Set(text.match(/^\w+/gm));
  expect([...names].filter((name) => !name.startsWith('budan_'))).toEqual([]);
  const used = readFileSync(`${ROOT}config/prometheus-alerts.yaml`, 'utf8').match(/budan_\w+/g);
  expect(used.filter((name) => !names.has(name))).toEqual([]);
});
