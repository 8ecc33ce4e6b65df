import { expect, test } from '@jest/globals';
import { parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { eventually, latch } from '../support/waiting.ts';
import { World } from '../support/world.ts';

const TOKEN = 'xxl-own-token';

/** The service, and an admin that takes whatever it is told. The admin before it in the list is down. */
async function startExecutor(answer = { code: 200, msg: null }, settings = () => ({})) {
  const admin = await cannedServer(answer);
  const xxlJob = {
    adminUrl: ['http://127.0.0.1:1', `${admin.url}/xxl-job-admin`],
    accessToken: TOKEN,
    listen: '127.0.0.1:0',
    ...settings(admin),
  };
  const world = await World.start({ ...QUICK_TO_PARK, xxlJob });
  const told = (action) => admin.requests.filter(({ url }) => url === `/xxl-job-admin/api/${action}`);
  const { registryValue } = await eventually(() => JSON.parse(told('registry')[0].body));
  const call = async (action, body, token = TOKEN) => {
    const request = {
      method: 'POST',
      headers: { 'XXL-JOB-ACCESS-TOKEN': token },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    };
    const response = await fetch(registryValue + action, request);
    expect(response.status).toBe(200);
    return response.json();
  };
  const run = (logId, fields = {}) =>
    call('run', {
      jobId: 1,
      logId,
      logDateTime: 5,
      glueType: 'BEAN',
      executorHandler: 'retry-failed-orders',
      executorParams: '',
      executorBlockStrategy: 'SERIAL_EXECUTION',
      executorTimeout: 0,
      ...fields,
    });
  const codes = () =>
    Object.fromEntries(
      told('callback')
        .map(({ body }) => JSON.parse(body)[0])
        .map(({ logId, handleCode }) => [logId, handleCode]),
    );
  return { world, told, call, run, codes };
}

/** Starts a run that is stuck in a callback until the latch opens. */
async function startSlowRun({ world, run }, fields = {}) {
  await parkOrders(world, [1], 'platform');
  const [reached, mayAnswer] = [latch(), latch()];
  world.platforms.shop.script = () => (reached.open(), mayAnswer.opened);
  expect(await run(1, { executorParams: '{"includeParked": true}', ...fields })).toMatchObject({ code: 200 });
  await reached.opened;
  return mayAnswer;
}

test('it registers, runs a job with its parameters, reports the result, serves the log and signs off', async () => {
  const { world, told, call } = await startExecutor();
  expect(told('registry')[0]).toMatchObject({
    headers: { 'xxl-job-access-token': TOKEN },
    body: expect.stringContaining('"registryGroup":"EXECUTOR","registryKey":"budan"'),
  });
  expect(await call('beat', '""')).toMatchObject({ code: 200 });
  await parkOrders(world, [1], 'platform');

  const parameters = JSON.stringify(' {"outOrderId": ["N1", "<b>"], "includeParked": true}\r\n');
  await call(
    'run',
    `{"jobId":1,"logId":9007199254740993,"logDateTime":5,"glueType":"BEAN","executorHandler":"retry-failed-orders","executorParams":${parameters},"broadcastTotal":1}`,
  );
  const { body } = await eventually(
    () => told('callback').map(({ body }) => ({ body }))[0] ?? Promise.reject(),
  );
  expect(body).toMatch(
    /^\[\{"logId":9007199254740993,"logDateTim":5,.*"handleCode":200,"handleMsg":".*finished\\":1.*&lt;b&gt;/,
  );
  expect((await world.order('N1')).history).toContainEqual(
    expect.objectContaining({ actor: 'xxl-job 9007199254740993' }),
  );

  const log = await call('log', '{"logId":9007199254740993,"logDateTim":5,"fromLineNum":2}');
  expect(log.content).toEqual({
    fromLineNum: 2,
    toLineNum: 2,
    isEnd: true,
    logContent: expect.stringMatching(/^[^\n]*"finished":1[^\n]*\n$/),
  });
  expect(log.data).toEqual(log.content);
  await world.stop();
  expect(told('registryRemove')).toHaveLength(1);
});

test('it refuses a wrong token, supplied code, an unknown handler, bad parameters and a repeated log id', async () => {
  const { call, run, codes } = await startExecutor();
  expect(await call('beat', '""', 'default_token')).toMatchObject({ code: 500 });
  for (const [fields, cause] of [
    [{ glueType: 'GLUE_SHELL', glueSource: 'echo' }, 'must be BEAN'],
    [{ executorHandler: 'demoJobHandler' }, 'is not a job'],
    [{ executorParams: '{"stauts": 1}' }, 'stauts is not a known name'],
    [{ executorParams: 'PDD4' }, 'not valid JSON'],
  ])
    expect(await run(1, fields)).toMatchObject({ code: 500, msg: expect.stringContaining(cause) });
  expect((await run(2)).code).toBe(200);
  expect((await run(2)).code).toBe(500);
  await eventually(() => expect(codes()).toEqual({ 2: 200 }));
});

test('a busy job queues, discards or is replaced as the block strategy says, and delays no other', async () => {
  const executor = await startExecutor();
  const { call, run, codes } = executor;
  const mayAnswer = await startSlowRun(executor);
  expect((await call('idleBeat', { jobId: 1 })).code).toBe(500);
  expect((await run(2, { executorBlockStrategy: 'DISCARD_LATER' })).code).toBe(500);
  await run(3);
  await run(4, { jobId: 2 });
  await eventually(() => expect(codes()).toEqual({ 4: 200 }));

  await run(5, { executorBlockStrategy: 'COVER_EARLY' });
  await run(6);
  mayAnswer.open();
  await eventually(() => expect(codes()).toEqual({ 1: 500, 3: 500, 4: 200, 5: 200, 6: 200 }));
  expect((await call('idleBeat', { jobId: 1 })).code).toBe(200);
});

test.each([
  ['killed', 0, 500],
  ['timed out', 1, 502],
])('a run that is %s still records its call in flight', async (_, executorTimeout, code) => {
  const executor = await startExecutor();
  const mayAnswer = await startSlowRun(executor, { executorTimeout });
  if (executorTimeout > 0) setTimeout(mayAnswer.open, 1200);
  else mayAnswer.open(await executor.call('kill', { jobId: 1 }));
  await eventually(() => expect(executor.codes()).toEqual({ 1: code }));
  await executor.world.expectCleanLedger();
});

test('a result that the admin did not take is reported again', async () => {
  const { run, told } = await startExecutor({ code: 500, msg: 'busy' });
  await run(1);
  await eventually(() => expect(told('callback')).toHaveLength(2));
});

test('an admin of 3.5 starts a run by trigger, and hears of it in its own form', async () => {
  const { call, told } = await startExecutor();
  const run = {
    jobId: 3,
    logId: 7,
    logDateTime: 5,
    glueType: 'BEAN',
    executorHandler: 'retry-failed-orders',
  };
  const executorParams = '{"outOrderId": "<i>&"}';
  expect(await call('trigger', { ...run, executorParams })).toMatchObject({ code: 200 });
  await eventually(() => expect(told('callback')).toHaveLength(1));
  expect(JSON.parse(told('callback')[0].body)).toMatchObject({
    callbackList: [{ jobId: 3, logId: 7, logDateTime: 5, handleMsg: expect.stringContaining('&lt;i&gt;') }],
  });
  for (const action of ['registry', 'callback'])
    expect(told(action)[0].headers).toMatchObject({ 'xxl-job-appname': 'budan' });
  expect((await call('log', { logId: 7, logDateTime: 5 })).data.logContent).toContain('＜i＞&"');
});

test('adminUrl may hold addresses with commas between them, and a wrong path is explained', async () => {
  const wrong = await cannedServer('no such page', 404);
  const { world, told } = await startExecutor(undefined, ({ url }) => ({
    adminUrl: `${wrong.url}/, ${url}/xxl-job-admin/`,
  }));
  expect([wrong.requests[0].url, told('registry').length]).toEqual(['/api/registry', 1]);
  expect(world.logs).toContainEqual(
    expect.objectContaining({ url: wrong.url, cause: expect.stringContaining('check adminUrl') }),
  );
});

test('while the token is being replaced, the admin may hold either', async () => {
  const knowsOld = ({ headers }) => ({ code: headers['xxl-job-access-token'] === TOKEN ? 200 : 500 });
  const { call, told } = await startExecutor(knowsOld, () => ({ accessToken: ['xxl-new-token', TOKEN] }));
  await eventually(() =>
    expect(told('registry').map(({ headers }) => headers['xxl-job-access-token'])).toEqual([
      'xxl-new-token',
      TOKEN,
    ]),
  );
  for (const [token, code] of [
    ['xxl-new-token', 200],
    [TOKEN, 200],
    ['other', 500],
  ])
    expect(await call('beat', '""', token)).toMatchObject({ code });
});
