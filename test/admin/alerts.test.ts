import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { alertSettings } from '#src/adapters/alerts/alert-settings.js';
import { alertsFor, stillToTell } from '#src/domain/alerts/alert-rules.js';
import { addTally, conditionsInRecent } from '#src/domain/alerts/recent-failures.js';
import { api, parkOrders, QUICK_TO_PARK, raiseDiscrepancy } from '../support/admin.ts';
import { SIGNING_SECRET } from '../support/apps.ts';
import { cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';
import { describeEachDatabase, describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { TcpRelay } from '../support/tcp-relay.js';
import { eventually, times } from '../support/waiting.ts';
import { ADMIN_TOKEN, merged, orderNumber, World } from '../support/world.ts';

const EAGER = merged(QUICK_TO_PARK, { jobs: { 'send-alerts': { every: '30ms' } } });
const alertsIn = (requests) => requests.flatMap(({ body }) => JSON.parse(body).data.alerts);

test('trouble is told at once, again when it has grown or aged, and once when it has ended', () => {
  let told = {};
  const at = (minute, count) => {
    const troubles = count > 0 ? [{ key: 'k', kind: 'parked', count, text: '' }] : [];
    const next = alertsFor(troubles, told, minute, { groupForMs: 10, repeatAfterMs: 240 });
    told = next.told;
    return next.alerts.map((alert) => `${alert.state} ${alert.count}`).join();
  };
  const story = [
    [0, 1],
    [1, 900],
    [10, 900],
    [30, 900],
    [31, 5],
    [32, 6],
    [33, 0],
    [34, 9],
    [35, 2],
    [42, 2],
    [282, 2],
    [283, 0],
    [292, 0],
    [999, 0],
  ];
  expect(story.map(([minute, count]) => at(minute, count))).toEqual([
    'firing 1',
    '',
    'firing 900',
    '',
    '',
    'firing 6',
    '',
    '',
    '',
    'firing 2',
    'firing 2',
    '',
    'resolved 0',
    '',
  ]);
});

test('failures count by share and number within the window, and a deadline’s until they are told', () => {
  const settings = alertSettings.parse({ webhookUrl: 'http://127.0.0.1/' });
  let recent;
  const at = (minute, sends, failedByDeadline = 0, told = {}) => {
    const answers = Object.entries(sends).map(([answer, count]) => ({
      supplier: 'a',
      call: 'send',
      answer,
      count,
    }));
    const tally = { position: minute, answers, failedByDeadline };
    recent = addTally(recent, tally, told, { now: minute * 60_000, windowMs: settings.windowMs });
    return conditionsInRecent(recent, settings).map(({ kind }) => kind);
  };
  expect(at(1, { unknown: 4 })).toEqual([]);
  expect(at(2, { declined: 1, charged: 21 })).toEqual([]);
  expect(at(3, { 'not-sent': 1 })).toEqual(['supplier-failures']);
  expect(at(11, {}, 3)).toEqual(['deadline']);
  expect(at(60, {}, 0, stillToTell({}, conditionsInRecent(recent, settings)))).toEqual(['deadline']);
  expect(at(61, {}, 0, { deadline: { at: 1, count: 3 } })).toEqual([]);
});

describeEachDatabase('alerts', (newDatabase) => {
  test('an outage on two nodes is one signed alert of each kind', async () => {
    const { url, requests } = await cannedServer('', 204);
    const world = await World.start({
      ...merged(EAGER, { suppliers: { juhe: { lowBalanceYuan: 100 } } }),
      database: await newDatabase(),
      alerts: { webhookUrl: url, signingSecret: SIGNING_SECRET },
    });
    await world.serveInProcessOfItsOwn();
    await parkOrders(
      world,
      times(60, (index) => index),
      'platform',
    );
    await raiseDiscrepancy(world, 'N1');
    world.suppliers.juhe.balanceFen = 1;
    await world.place(orderNumber(99, 'phone'));
    await api(world, 'jobs/check-balances/run', {});

    await eventually(() => expect(alertsIn(requests).length).toBeGreaterThanOrEqual(4));
    expect((await api(world, 'jobs/send-alerts/run', {})).body).toEqual({ alerts: [] });
    expect(
      alertsIn(requests)
        .map(({ kind }) => kind)
        .sort(),
    ).toEqual(['breaker', 'discrepancy', 'low-balance', 'parked']);
    expect(new Webhook(SIGNING_SECRET).verify(requests[0].body, requests[0].headers).text).toMatch(
      /^\[budan] Parked orders: \d+ \(\d+ × platform shop took no callback/,
    );
  });

  async function watchedWorld(settings, alerts = {}) {
    const { url, requests } = await cannedServer('', 204);
    const world = await World.start({
      ...merged(EAGER, settings),
      database: await newDatabase(),
      alerts: { webhookUrl: url, ...alerts },
    });
    return { world, told: () => alertsIn(requests) };
  }

  test('a supplier that fails on two nodes is told once, although the next fills every order', async () => {
    const { world, told } = await watchedWorld({ products: { either: { suppliers: ['own', 'jisu'] } } });
    world.suppliers.own.script = ({ kind, subject }) =>
      kind === 'charge' ? (Number(subject) % 2 ? 'decline' : 'fail-later') : undefined;
    for (const serial of [1, 2, 3]) await world.place(orderNumber(serial, 'either'));
    await world.serveInProcessOfItsOwn();
    for (const serial of [4, 5]) await world.place(orderNumber(serial, 'either'));
    await world.expectCleanLedger({ succeeded: 5 });

    await eventually(() =>
      expect(told()).toMatchObject([
        { kind: 'supplier-failures', text: expect.stringMatching(/^5 of 5 requests to supplier:own /) },
      ]),
    );
  });

  test('orders that grow old at a supplier are told, and so is the end of it', async () => {
    const { world, told } = await watchedWorld({}, { oldOrders: { after: '300ms' }, groupFor: '1ms' });
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1));
    const old = { kind: 'old-orders', key: 'old orders supplier:own' };
    await eventually(() => expect(told()).toMatchObject([{ ...old, state: 'firing' }]));
    await api(world, 'resume', { supplier: 'own' });
    await eventually(() => expect(told()[1]).toMatchObject({ ...old, state: 'resolved' }));
  });

  test('orders that the deadline fails are counted, and those that fail otherwise are not', async () => {
    const { world, told } = await watchedWorld(
      { products: { vip: { orderDeadline: '200ms' } }, retry: { recharge: { maxRetries: 0 } } },
      { groupFor: '1ms' },
    );
    world.suppliers.juhe.script = ({ kind }) => (kind === 'charge' ? 'decline' : undefined);
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1, 'phone'));
    await world.until('N1', { status: 'FAILED_NOTIFIED' });
    for (const serial of [2, 3]) await world.place(orderNumber(serial));
    await eventually(() => expect(told().at(-1)).toMatchObject({ kind: 'deadline', count: 2 }));
  });
});

test('an alert that the webhook did not take is sent again, and its URL stays out of the log', async () => {
  const { url, requests } = await cannedServer('', 500);
  const world = await World.start({ ...EAGER, alerts: { webhookUrl: `${url}/?key=chat-secret` } });
  await parkOrders(world, [1], 'platform');
  await eventually(() => expect(alertsIn(requests).length).toBeGreaterThan(2));
  expect(world.logLines.join()).toContain('the alert webhook did not take it');
  expect(world.logLines.join()).not.toContain('chat-secret');
});

describeMysql('with MySQL away', () => {
  test('the webhook and the metrics both say so', async () => {
    const { url, requests } = await cannedServer('', 204);
    const relay = await TcpRelay.to(await newMysqlDatabase());
    afterTest(() => relay.close());
    const world = await World.start({ ...EAGER, database: relay.url, alerts: { webhookUrl: url } });
    await relay.close();
    await eventually(() => expect(alertsIn(requests)).toMatchObject([{ kind: 'database', state: 'firing' }]));
    const metrics = await fetch(`${world.service.adminUrl}/metrics`, {
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    });
    expect(await metrics.text()).toContain('\nbudan_database_up 0\n');
  });
});
