import { expect, test } from '@jest/globals';
import { cannedServer } from '../support/canned-server.ts';
import { orderNumber, WITH_DOUYIN, World } from '../support/world.ts';

test('a peer that quotes our secrets and the account back gets neither into the log, nor the secrets into the history', async () => {
  const key = 'juhe+key/42';
  const order = orderNumber(1, 'phone');
  const echo = await cannedServer(
    `bad request: key=${encodeURIComponent(key)} (${key}) phoneno=${order.account}`,
    500,
  );
  const world = await World.start({
    logLevel: 'debug',
    suppliers: { juhe: { baseUrl: echo.url, key } },
    retry: { check: { maxRetries: 1 } },
  });
  await world.place(order);
  const { history } = await world.until('N1', { parked: true });

  expect(history[0].message).toBe(`HTTP 500 bad request: key=[secret] ([secret]) phoneno=${order.account}`);
  const log = world.logLines.join('');
  expect(log).toContain('key=[secret] ([secret]) phoneno=138****0001');
  expect(log).not.toContain(order.account);
});

test('what a user’s module logs or throws is redacted too', async () => {
  const world = await World.create({ retry: { check: { maxRetries: 0 } } });
  const { token } = world.settings.suppliers.own;
  const path = world.write(
    'chatty.mjs',
    `export default { async charge(request, { log }) {
      log.info({ request, config: { deep: '${token}' } }, 'using ${token}');
      throw new Error('refused ${token}');
    } };`,
  );
  await world
    .configure({ suppliers: { mine: { type: 'module', path } }, products: { vip: { suppliers: ['mine'] } } })
    .serve();
  await world.place(orderNumber(1));
  const { history, traceId } = await world.until('N1', { parked: true });

  expect(history[0]).toMatchObject({ answer: 'unknown', message: 'refused [secret]' });
  expect(world.logs).toContainEqual(
    expect.objectContaining({
      msg: 'using [secret]',
      traceId,
      config: { deep: '[secret]' },
      request: expect.objectContaining({ account: '138****0001' }),
    }),
  );
});

test('a module’s own keys, from the environment or from its files, reach neither output nor the history', async () => {
  const world = await World.create({ retry: { check: { maxRetries: 0 } } });
  const path = world.write(
    'leaky.mjs',
    `process.env.LATE_TOKEN = 'hidden-by-dotenv';
    const [fromFile, { ACME_KEY, ACME_URL, LATE_TOKEN }] = ['hidden-in-a-file', process.env];
    export default { async charge(request, { log }) {
      log.info({ headers: { 'X-Api-Key': fromFile }, raw: ['Authorization', fromFile], note: ACME_KEY }, 'calling');
      console.log('debugging', { appSecret: fromFile }, ACME_KEY);
      process.stdout.write(LATE_TOKEN + '\\n');
      const quoted = [ACME_KEY, new URL(ACME_URL).password, LATE_TOKEN].join(' ');
      throw new Error('GET /pay?apikey=' + fromFile + '&n=1 in ' + process.env.ACME_REGION + ' refused ' + quoted);
    } };`,
  );
  world.configure({
    suppliers: { mine: { type: 'module', path } },
    products: { vip: { suppliers: ['mine'] } },
  });
  const node = await world.serveInProcessOfItsOwn({
    env: {
      ACME_KEY: 'hidden-in-env',
      ACME_URL: 'http://me:hidden-in-url@127.0.0.1/',
      ACME_REGION: 'cn-hangzhou',
    },
  });
  await world.place(orderNumber(1));
  const { history } = await world.until('N1', { parked: true });
  node.child.kill('SIGTERM');
  const { stdout, stderr } = await node.ended;

  expect(history[0].message).toBe(
    'GET /pay?apikey=[secret]&n=1 in cn-hangzhou refused [secret] [secret] [secret]',
  );
  expect(stdout).toContain('"headers":{"X-Api-Key":"[secret]"}');
  expect(stderr).toContain("debugging { appSecret: '[secret]' } [secret]");
  expect(stdout + stderr).not.toContain('hidden');
});

test('the last words of a dying thread are redacted and shortened', async () => {
  const world = await World.create({ ...WITH_DOUYIN, retry: { check: { maxRetries: 0 } } });
  const { token } = world.settings.suppliers.own;
  const path = world.write(
    'dying.mjs',
    `export default () => ({ execute: () => new Promise(() => Promise.reject(new Error('${token} for a%40b.example' + '!'.repeat(5000)))) });`,
  );
  await world.configure({ strategies: { RECEIVED: path } }).serve();
  await world.place({ ...orderNumber(1), account: 'a@b.example' });
  const { history } = await world.until('N1', { parked: true });
  expect(history[0].message).toMatch(/^the worker thread ended: \[secret] for .{0,500}$/);
  expect(world.logLines.join('')).not.toContain('a%40b.example');
});

test('a database that cannot be reached is reported without its password', async () => {
  const world = await World.create();
  await world.suppliers.own.stop();
  world.configure({ database: `mysql://budan:hunter2@${new URL(world.suppliers.own.url).host}/budan` });
  const { code, stderr } = await world.cli('serve');
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^budan: the database is unavailable: connect ECONNREFUSED [\d.:]+\n$/),
  ]);
});
