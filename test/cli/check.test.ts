import { expect, test } from '@jest/globals';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { cannedServer } from '../support/canned-server.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { freePort } from '../support/mysql-server.js';
import { WITH_DOUYIN, World } from '../support/world.ts';

const ORDER = ['--product', 'phone', '--account', '+86 138 0000 0001', '--charge'];
const QUICK = { retry: { check: { delay: '20ms' } } };

async function check(world, ...args) {
  const { code, stdout } = await world.cli('check', '--json', ...args);
  const report = JSON.parse(stdout);
  const failures = report.findings.filter(({ status }) => status === 'failed');
  return {
    code,
    ...report,
    failures: failures.map(({ subject, name, message }) => `${name ?? subject}: ${message}`),
  };
}

test('with working credentials it passes, says what it could not try, and charges nothing', async () => {
  const world = await World.create(WITH_DOUYIN);
  const { code, findings } = await check(world);
  const named = (status) =>
    new Set(
      findings.filter((finding) => finding.status === status).map(({ subject, name }) => name ?? subject),
    );
  expect(code).toBe(0);
  expect(named('ok')).toEqual(
    new Set(['configuration', 'database', 'own', 'juhe', 'jisu', 'fulu', 'kss', 'pdd', 'dy']),
  );
  expect(named('unchecked')).toEqual(new Set(['shop', 'jd', 'jd2']));
  expect(world.sandbox.parties.flatMap(({ calls }) => calls).filter(({ kind }) => kind === 'charge')).toEqual(
    [],
  );
});

test.each([
  ['own', { suppliers: { own: { token: 'wrong-secret' } } }, 'HTTP 401'],
  ['juhe', { suppliers: { juhe: { openId: 'wrong-secret' } } }, '208515'],
  ['jisu', { suppliers: { jisu: { appKey: 'wrong-secret' } } }, '101'],
  ['fulu', { suppliers: { fulu: { appSecret: 'wrong-secret' } } }, '签名错误'],
  ['kss', { suppliers: { kss: { apiKey: 'wrong-secret' } } }, '签名验证失败'],
  ['pdd', { platforms: { pdd: { accessToken: 'wrong-secret' } } }, '10019'],
  ['dy', { platforms: { dy: { appSecret: 'wrong-secret' } } }, 'could not be renewed'],
])('a wrong credential of %s is named, and not shown', async (name, settings, words) => {
  const { code, failures, ...report } = await check(await World.create(settings));
  expect([code, new Set(failures.map((failure) => failure.split(':')[0]))]).toEqual([1, new Set([name])]);
  expect(failures[0]).toContain(words);
  expect(JSON.stringify(report)).not.toContain('wrong-secret');
});

test('a supplier that does not answer is not said to have answered wrongly', async () => {
  const baseUrl = `http://127.0.0.1:${await freePort()}`;
  const { failures } = await check(
    await World.create({ suppliers: { own: { baseUrl } } }),
    '--supplier',
    'own',
  );
  expect(failures.length).toBeGreaterThan(0);
  for (const failure of failures) expect(failure).toMatch(/^own: it could not be reached.*ECONNREFUSED/);
});

test('a supplier that calls a made-up order failed does not pass', async () => {
  const { url } = await cannedServer({ status: 'declined', reason: 'try-another' });
  const { failures } = await check(
    await World.create({ suppliers: { own: { baseUrl: url } } }),
    '--supplier',
    'own',
  );
  expect(failures).toEqual([
    expect.stringContaining('own: a query for a made-up order was read as declined'),
  ]);
});

test('a configuration that is wrong, or a database that is away, is a failure too', async () => {
  const world = await World.create({ products: { vip: { suppliers: ['nobody'] } } });
  expect(await check(world)).toMatchObject({
    code: 1,
    failures: [expect.stringMatching(/^configuration: .*names nobody/)],
  });
  world.configure({
    products: { vip: undefined },
    database: `mysql://root@127.0.0.1:${await freePort()}/budan`,
  });
  expect(await check(world)).toMatchObject({ code: 1, failures: [expect.stringMatching(/^database: /)] });
});

test('a test alert goes out in the robot’s format, and the robot’s refusal is a failure', async () => {
  const answers = [{ errcode: 0 }, { errcode: 310000, errmsg: 'keywords not in content' }];
  const { url, requests } = await cannedServer(() => answers.shift());
  const world = await World.create({ alerts: { webhookUrl: url, format: 'dingtalk' } });
  expect(await check(world, '--alert')).toMatchObject({ code: 0 });
  expect(JSON.parse(requests[0].body).text.content).toContain('test alert');
  expect(await check(world, '--alert')).toMatchObject({
    code: 1,
    failures: [expect.stringContaining('310000')],
  });
});

test('a test order is made with no service running, shown in full without secrets, and kept', async () => {
  const world = await World.create(QUICK);
  const { code, stdout } = await world.cli('check', '--supplier', 'juhe', ...ORDER);
  const [{ requestId, body }] = world.suppliers.juhe.calls.filter(({ kind }) => kind === 'charge');
  expect(code).toBe(0);
  expect(stdout).toMatch(
    new RegExp(
      `POST \\S+/onlineorder[^]*phoneno=13800000001[^]*signed text +\\[secret\\]\\[secret\\]1380000000150${requestId}\n` +
        ` +signature +${new URLSearchParams(body).get('sign')}\n +answer +HTTP 200 .*"game_state":"0"[^]*/ordersta[^]*it was charged`,
    ),
  );
  expect(stdout).not.toMatch(/sandbox-juhe-key|JHsandbox/);
  expect(world.ledger.charges).toHaveLength(1);
  expect(await world.orders()).toMatchObject([
    { platform: '(check)', status: 'CHARGED_NOTIFIED', costFen: 4950, priceFen: null },
  ]);
});

test('a test order that is declined is not tried again, there or elsewhere', async () => {
  const world = await World.create({ ...QUICK, products: { phone: { suppliers: ['juhe', 'jisu'] } } });
  world.suppliers.fulu.script = () => 'decline';
  const { code, order } = await check(world, '--supplier', 'fulu', ...ORDER);
  expect([code, order.status, order.failure]).toEqual([1, 'FAILED_NOTIFIED', 'the supplier declined it']);
  expect(
    world.sandbox.parties.flatMap(({ calls }) => calls).filter(({ kind }) => kind === 'charge'),
  ).toHaveLength(1);
});

test.each([
  ['calls a made-up order charged', { status: 'charged' }, 200],
  ['turns the credentials down', '', 401],
])('a supplier that %s gets no test order', async (_, answer, httpStatus) => {
  const { url, requests } = await cannedServer(answer, httpStatus);
  const world = await World.create({ suppliers: { own: { baseUrl: url } } });
  const { code, failures } = await check(world, '--supplier', 'own', ...ORDER);
  expect([code, failures.at(-1)]).toEqual([1, expect.stringContaining('it was not made')]);
  expect([requests.map(({ method }) => method), await world.orders()]).toEqual([['GET'], []]);
});

test('a test order that is charged at once fails the check if a query finds it pending', async () => {
  const answers = ['not-found', 'charged', 'pending'];
  const { url } = await cannedServer(() => ({ status: answers.shift() }));
  const world = await World.create({ suppliers: { own: { baseUrl: url } } });
  expect(await check(world, '--supplier', 'own', ...ORDER)).toMatchObject({
    code: 1,
    failures: [expect.stringContaining('a query did not confirm it')],
  });
});

test('the stock of cards is not asked for a made-up order', async () => {
  const world = await World.create({ suppliers: { shelf: { type: 'stock' } } });
  expect(await check(world, '--supplier', 'shelf')).toMatchObject({ code: 0, failures: [] });
});

test('a test order that outlasts the wait is finished by the service, and charged once', async () => {
  const world = await World.create({ retry: { check: { delay: '1h' } } });
  world.suppliers.jisu.script = ({ kind }) => (kind === 'charge' ? 'drop-answer' : undefined);
  const { code, failures } = await check(world, '--supplier', 'jisu', '--wait', '0s', ...ORDER);
  expect([code, failures]).toEqual([1, [expect.stringContaining('do not make it again')]]);
  await (await world.serve()).runJob({ ignoreDueTime: true });
  await world.untilAll(1, { status: 'CHARGED_NOTIFIED' });
  expect(world.ledger.charges).toHaveLength(1);
});

test.each([
  [['--supplier', 'juhe', '--product', 'phone', '--account', '1'], 'only with charge'],
  [ORDER, 'needs a supplier'],
  [['--supplier', 'juhe', '--product', 'vip', '--account', '1', '--charge'], 'faceValueYuan is required'],
  [['--supplier', 'kss', ...ORDER], "must be the supplier's product id"],
])('%j makes no order', async (args, message) => {
  const world = await World.create();
  expect(await world.cli('check', ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(await world.orders()).toEqual([]);
});

test('the admin API checks for an operator with full access, and a paused supplier gets no test order', async () => {
  const world = await World.start(OPERATORS);
  expect(await api(world, 'check', {}, 'support-token')).toMatchObject({ status: 403 });
  expect(await api(world, 'check', {})).toMatchObject({ status: 200, body: { ok: true } });
  await world.cli('pause', '--supplier', 'own');
  const order = { supplier: 'own', product: 'vip', account: 'a', charge: true };
  expect(await api(world, 'check', order)).toMatchObject({ status: 409 });
});

describeInBrowser('the console', () => {
  test('shows what failed, and follows a test order with its requests', async () => {
    const world = await World.start({ ...OPERATORS, suppliers: { kss: { apiKey: 'wrong-secret' } } });
    const page = await openConsole(world);
    await follow(page, 'Check');
    await press(page, 'Check');
    await shows(
      page.getByRole('table'),
      /Failed\s+Supplier kss\s+the balance could not be read: 签名验证失败/,
    );

    await page.getByLabel('Account').fill('member-1');
    await press(page, 'Make a test order');
    await press(page.getByRole('dialog'), 'Confirm');
    await shows(page.getByRole('main'), /member-1 was charged/);
    await page.getByText('Request and answer').click();
    await shows(
      page.getByRole('main'),
      /POST \S+\/charges\nauthorization: Bearer \[secret\][^]*"status":"charged"/,
    );
    expect(page.complaints).toEqual([]);
  });
});
