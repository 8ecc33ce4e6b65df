import { describe, expect, test } from '@jest/globals';
import { api } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';
import { describeEachDatabase, describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { TcpRelay } from '../support/tcp-relay.js';
import { eventually, times } from '../support/waiting.ts';
import { JOB_OFF, orderNumber, shortLease, World } from '../support/world.ts';

const DAY_MS = 86_400_000;

/** A shop that has just authorized the application. */
function authorize(world, name = 'first') {
  const tokens = { accessToken: `${name}-access`, refreshToken: `${name}-refresh` };
  Object.assign(world.platforms.pdd, tokens);
  return world.configure({ platforms: { pdd: tokens } });
}

async function refreshableWorld(settings = {}) {
  const world = authorize(await World.create(settings));
  return { world, pdd: world.platforms.pdd };
}

const pddIn = ({ destinations }) => destinations.find(({ destination }) => destination === 'platform:pdd');
const tokenOf = async (world) => pddIn((await api(world, 'status')).body).token;
const untilRenewed = (world) =>
  eventually(async () => expect((await tokenOf(world)).renewedAt).toEqual(expect.any(Number)));

async function alertsOf(world) {
  const { body } = await api(world, 'jobs/send-alerts/run', { dryRun: true });
  return body.alerts.filter(({ kind }) => kind === 'token').map(({ textCode }) => textCode);
}

async function withAlerts() {
  return { alerts: { webhookUrl: (await cannedServer({})).url }, jobs: { 'send-alerts': 'off' } };
}

describeEachDatabase('a renewed token', (newDatabase) => {
  test('outlives a restart, and gives way to one that a person configures', async () => {
    const { world, pdd } = await refreshableWorld({ database: await newDatabase() });
    await untilRenewed(await world.serve());
    await world.restart();
    await world.place(orderNumber(1), pdd);
    await world.expectCleanLedger({ succeeded: 1 });
    expect([pdd.refreshCalls.length, pdd.calls.length]).toEqual([1, 1]);

    await authorize(world, 'second').restart();
    await world.place(orderNumber(2), pdd);
    await world.expectCleanLedger({ succeeded: 2 });
    await eventually(() => expect(pdd.refreshes).toBe(2));
    expect(pdd.refreshCalls[1].refreshToken).toBe('second-refresh');
  });

  test('is in a copy of the database', async () => {
    const { world, pdd } = await refreshableWorld();
    await untilRenewed(await world.serve());
    await world.stop();
    const database = await newDatabase();
    expect(await world.cli('db', 'copy', '--to', database)).toMatchObject({ code: 0 });
    await world.configure({ database }).serve();
    await world.place(orderNumber(1), pdd);
    await world.expectCleanLedger({ succeeded: 1 });
    expect(pdd.refreshCalls).toHaveLength(1);
  });
});

test('a token is renewed again and again, each time before it expires', async () => {
  const { world, pdd } = await refreshableWorld(JOB_OFF);
  const leftMs = [];
  pdd.tokenLifetimeMs = 4000;
  pdd.refreshScript = () => void leftMs.push(pdd.tokenExpiresAt - Date.now());
  await world.serve();
  await eventually(() => expect(pdd.refreshes).toBe(3));
  expect(leftMs.slice(1).filter((ms) => ms <= 0 || ms > 2000)).toEqual([]);
});

test('callbacks that find the token expired share one renewal, and go on without the retry job', async () => {
  const { world, pdd } = await refreshableWorld({ ...JOB_OFF, circuitBreaker: { pause: '1h' } });
  await untilRenewed(await world.serve());
  pdd.tokenExpiresAt = 0;
  await Promise.all(times(20, (index) => world.place(orderNumber(index), pdd)));
  await world.expectCleanLedger({ succeeded: 20 });
  expect(pdd.refreshCalls).toHaveLength(2);
});

test('failed renewals back off and raise an alert; the one that succeeds ends the breaker’s pause', async () => {
  const { world, pdd } = await refreshableWorld({ ...(await withAlerts()), circuitBreaker: { pause: '1h' } });
  pdd.tokenExpiresAt = 0;
  pdd.refreshScript = (nth) => (nth <= 3 ? 'server-error' : undefined);
  await world.serve();
  await world.place(orderNumber(1), pdd);
  await eventually(async () =>
    expect(await alertsOf(world)).toEqual([
      { code: 'alert-token-unrenewed', platform: 'pdd', cause: 'HTTP 502 Bad Gateway' },
    ]),
  );
  await world.expectCleanLedger({ succeeded: 1 });
  const [first, , , fourth] = pdd.refreshCalls;
  expect(fourth.at - first.at).toBeGreaterThanOrEqual(7000);
  expect(await alertsOf(world)).toEqual([]);
});

test('a command uses the stored token, and renews it when no service runs', async () => {
  const { world, pdd } = await refreshableWorld(JOB_OFF);
  pdd.script = () => 'refuse';
  await untilRenewed(await world.serve());
  await world.place(orderNumber(1), pdd);
  await world.until('N1', { story: ['send charged', 'callback rejected'] });
  await world.stop();
  pdd.script = () => undefined;

  const renew = (parameters) => world.cliJson('job', 'run', 'renew-tokens', JSON.stringify(parameters));
  expect(await renew({})).toMatchObject({
    platforms: expect.arrayContaining([
      expect.objectContaining({ platform: 'pdd', asked: false, notAsked: 'it is not due yet' }),
    ]),
  });
  expect(await renew({ platform: 'pdd', force: true })).toEqual({
    platforms: [
      {
        platform: 'pdd',
        asked: true,
        expiresAt: pdd.tokenExpiresAt - (pdd.tokenExpiresAt % 1000),
        error: null,
      },
    ],
    failed: 0,
  });
  pdd.tokenExpiresAt = 0;
  await world.cliJson('job', 'run', 'retry-failed-orders', '{"ignoreDueTime": true}');
  await world.expectCleanLedger({ succeeded: 1 });
  expect(pdd.refreshCalls).toHaveLength(3);
  expect((await world.cli('job', 'run', 'renew-tokens', '{"platform": "shop"}')).stderr).toContain(
    'has no access token',
  );
});

test('a backup holds the token, and does not renew it while it is stopped', async () => {
  const { world, pdd } = await refreshableWorld();
  await untilRenewed(await world.serve());
  const backup = `${world.folder}/backup.db`;
  expect(await world.cli('db', 'backup', backup)).toMatchObject({ code: 0 });
  await world.restart({ database: `sqlite:${backup}` });
  expect(await world.service.app.services.accessTokens.obtain('pdd', 'now')).toMatchObject({
    accessToken: pdd.accessToken,
    wasAsked: false,
  });
  expect((await world.cli('job', 'run', 'renew-tokens')).stderr).toContain('no token is renewed');
});

test('renewed tokens show nowhere, even where a strategy or the platform quotes them bare', async () => {
  const { world, pdd } = await refreshableWorld({ logLevel: 'debug' });
  const strategy = world.write(
    'talkative.mjs',
    `let calls = 0;
    export default ({ builtIn }) => ({
      async execute(task, call) {
        console.log('printed', call.accessToken);
        call.log.warn('logged ' + call.accessToken);
        if (JSON.stringify(task).includes(call.accessToken)) throw new Error('it is in the task');
        if (calls++ === 0) throw new Error('thrown ' + call.accessToken);
        return builtIn.execute(task, call);
      },
    });`,
  );
  const node = await world.configure({ strategies: { CHARGED: strategy } }).serveInProcessOfItsOwn();
  await eventually(() => expect(node.output.stdout).toContain('renewed the access token'));
  await world.place(orderNumber(1), pdd);
  const { history } = await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  pdd.refreshScript = () => 'refuse';
  const run = await world.cli('job', 'run', 'renew-tokens', '{"platform": "pdd", "force": true}');
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining('[secret]已过期') });

  const shown = JSON.stringify([node.output, history, run, await world.cliJson('status')]);
  for (const words of ['printed', 'logged', 'thrown']) expect(shown).toContain(`${words} [secret]`);
  for (const secret of [pdd.accessToken, pdd.refreshToken]) expect(shown).not.toContain(secret);
});

describe('warnings', () => {
  test('a token with no refresh token and no expiry is left alone until the platform turns it down', async () => {
    const world = await World.start(await withAlerts());
    const { pdd } = world.platforms;
    await world.place(orderNumber(1), pdd);
    await world.expectCleanLedger({ succeeded: 1 });
    expect(await alertsOf(world)).toEqual([]);

    pdd.tokenExpiresAt = 0;
    await world.place(orderNumber(2), pdd);
    await eventually(async () =>
      expect(await alertsOf(world)).toEqual([{ code: 'alert-token-expired', platform: 'pdd' }]),
    );
    pdd.tokenExpiresAt = Infinity;
    await eventually(async () => expect(await alertsOf(world)).toEqual([]));
    expect(pdd.refreshCalls).toEqual([]);
  });

  test('a stated expiry is in the alerts, the log and the status a week ahead', async () => {
    const expiringIn = (days) => ({
      platforms: { pdd: { accessTokenExpiresAt: new Date(Date.now() + days * DAY_MS).toISOString() } },
    });
    const world = await World.start({ ...(await withAlerts()), ...expiringIn(8) });
    expect(await alertsOf(world)).toEqual([]);
    expect((await world.cli('status')).stdout).toContain('ok; token expires in 8d');

    await world.restart(expiringIn(6));
    const words = 'The authorization of platform pdd ends in 6d';
    expect(await alertsOf(world)).toMatchObject([{ code: 'alert-token-expiring', platform: 'pdd' }]);
    expect((await world.cli('status')).stdout).toContain(words);
    expect(world.logLines.filter((line) => line.includes(words))).toHaveLength(1);
  });

  test('an authorization that refreshes do not extend is announced', async () => {
    const { world, pdd } = await refreshableWorld(await withAlerts());
    pdd.authorizationEndsAt = 1000 * Math.floor((Date.now() + 3 * DAY_MS) / 1000);
    await untilRenewed(await world.serve());
    expect(await tokenOf(world)).toMatchObject({ authorizationEndsAt: pdd.authorizationEndsAt });
    expect(await alertsOf(world)).toMatchObject([{ code: 'alert-token-expiring' }]);
  });
});

describeMysql('two nodes on one MySQL database', () => {
  async function placeAtEach(world, nodes, first) {
    const { pdd } = world.platforms;
    await Promise.all(times(10, (index) => pdd.place(nodes[index % 2].url, orderNumber(first + index))));
    await world.expectCleanLedger({ succeeded: first + 10 });
  }

  test('renew once at their start, and once when both find the token expired', async () => {
    const { world, pdd } = await refreshableWorld({ database: await newMysqlDatabase() });
    const nodes = await Promise.all(times(2, () => world.serveInProcessOfItsOwn()));
    await eventually(() => expect(pdd.refreshes).toBe(1));
    await placeAtEach(world, nodes, 0);
    pdd.tokenExpiresAt = 0;
    await placeAtEach(world, nodes, 10);
    expect(pdd.refreshCalls).toHaveLength(2);
    for (const { output } of nodes) expect(output.stdout).not.toContain('circuit breaker opened');
  });

  test('do not fight while only one has the new configuration', async () => {
    const { world, pdd } = await refreshableWorld({ database: await newMysqlDatabase() });
    const old = await world.serveInProcessOfItsOwn();
    await eventually(() => expect(old.output.stdout).toContain('renewed the access token'));
    await untilRenewed(await authorize(world, 'second').serve());
    await placeAtEach(world, [old, world], 0);
    expect(pdd.refreshCalls).toHaveLength(2);
  });
});

describeMysql('a pair that is issued as the database goes away', () => {
  test('is stored when it returns, even after the lease has ended', async () => {
    const relay = await TcpRelay.to(await newMysqlDatabase());
    afterTest(() => relay.close());
    const { world, pdd } = await refreshableWorld({ database: relay.url, ...shortLease(2000) });
    pdd.refreshScript = () => void relay.setSilent(true);
    await world.serve();
    await eventually(() => expect(world.logLines.join()).toContain('a new access token is not stored yet'));
    pdd.refreshScript = () => undefined;
    relay.setSilent(false);
    await untilRenewed(world);

    await world.restart();
    await world.place(orderNumber(1), pdd);
    await world.expectCleanLedger({ succeeded: 1 });
    expect(pdd.refreshCalls).toHaveLength(1);
  });
});
