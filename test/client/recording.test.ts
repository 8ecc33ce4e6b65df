import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Budan } from 'budan/client';
import { Apps } from '../support/apps.ts';
import { launch, ROOT } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';

const PAY = { provider: 'bank', operation: 'pay' };
const NOWHERE = 'http://127.0.0.1:2';

const fail = () => Promise.reject(new Error('down'));

test('a call that goes well is recorded, redacted, and returns its own result', async () => {
  const apps = await Apps.start();
  const result = { ok: true, Token: 'result-secret', echo: 'used card-secret' };
  const options = {
    ...PAY,
    direction: 'in',
    description: ({ card }) => `pay with ${card}`,
    redact: ['card', 'token', 1],
  };
  const pay = apps.client('crm').wrap(options, () => result);

  expect(
    pay({ card: 'card-secret', deep: [new Map([['CARD', 4]])], fen: 5n }, 'pin-secret', 'x?pin=pin-secret'),
  ).toBe(result);
  await apps.until(
    {},
    {
      state: 'confirmed',
      topic: 'call:bank:pay',
      call: { ...PAY, direction: 'in', description: 'pay with [redacted]', durationMs: expect.any(Number) },
      payload:
        '{"arguments":[{"card":"[redacted]","deep":[{"CARD":"[redacted]"}],"fen":5},"[redacted]","x?pin=[redacted]"]}',
      result: '{"ok":true,"Token":"[redacted]","echo":"used [redacted]"}',
    },
  );
});

test('a failure waits for a person, then runs with the arguments as they were, then its result handler', async () => {
  const apps = await Apps.start();
  const error = new Error('card card-secret was refused');
  const [calls, outcomes] = [[], []];
  const pay = apps
    .client('crm')
    .wrap(
      { ...PAY, redact: ['card'], onResult: (outcome, { card }) => outcomes.push([outcome, card]) },
      async (order) => {
        calls.push([order.card, order.fen, order.at.getTime()]);
        order.card = 'changed';
        if (calls.length < 3) throw error;
        return 'paid';
      },
    );

  await expect(pay({ card: 'card-secret', fen: 5n, at: new Date(7) })).rejects.toBe(error);
  await apps.runJob({ ignoreDueTime: true });
  const { id } = await apps.until(
    {},
    { state: 'parked', attempts: 1, lastError: 'card [redacted] was refused' },
  );
  await apps.world.cliJson('messages', 'resend', id);
  await apps.until(id, { state: 'parked', attempts: 2 });
  await apps.world.cliJson('messages', 'resend', id);
  const record = await apps.until({}, { state: 'confirmed', result: '"paid"' });

  expect(calls).toEqual(Array(3).fill(['card-secret', 5n, 7]));
  expect(outcomes).toEqual([
    [{ succeeded: false, error }, 'card-secret'],
    [{ succeeded: true, result: 'paid' }, 'card-secret'],
  ]);
  expect(JSON.stringify([record, apps.world.logs])).not.toContain('card-secret');
});

test('secrets that nobody listed are masked, and a re-push still gets them, and a map whole', async () => {
  const apps = await Apps.start();
  const calls = [];
  const signIn = apps.client('crm').wrap(PAY, async (user, password, options) => {
    if (calls.push([user, password, options.token, [...options.limits]]) === 1)
      throw new Error(`${password} is wrong`);
    return { accessToken: 'new-secret' };
  });
  await signIn('ann', 'pw-secret', { token: 'token-secret', limits: new Map([[1, 2]]) }).catch(
    () => undefined,
  );
  const { id } = await apps.until({}, { state: 'parked', lastError: '[redacted] is wrong' });
  await apps.world.cliJson('messages', 'resend', id);
  const record = await apps.until({}, { state: 'confirmed' });

  expect(JSON.parse(record.payload).arguments).toEqual([
    'ann',
    '[redacted]',
    { token: '[redacted]', limits: { 1: 2 } },
  ]);
  expect(JSON.stringify(record)).not.toMatch(/(pw|token|new)-secret/);
  expect(calls).toEqual(Array(2).fill(['ann', 'pw-secret', 'token-secret', [[1, 2]]]));
});

test('a fetch that answers 404 is a failure, in place and when re-pushed, unless the success test says otherwise', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm');
  const missing = `${apps.world.url}/missing`;
  const get = crm.wrap(PAY, (url) => fetch(url));
  const response = await get(missing);
  expect([response.status, response.bodyUsed]).toEqual([404, false]);
  const failure = { state: 'parked', lastError: expect.stringContaining('the answer was HTTP 404') };
  const { id } = await apps.until({}, failure);
  await apps.world.cliJson('messages', 'resend', id);
  await apps.until(id, { ...failure, attempts: 2 });

  await crm.wrap({ ...PAY, operation: 'look', isSuccess: ({ status }) => status < 500 }, (url) => fetch(url))(
    missing,
  );
  await apps.until({ topic: 'call:bank:look' }, { state: 'confirmed' });
  const answer = crm.wrap({ ...PAY, operation: 'other' }, (result) => result);
  for (const [result, state] of [
    [new Response(null, { status: 303 }), 'confirmed'],
    [{ status: 404, note: 'no HTTP answer' }, 'confirmed'],
    [{ statusCode: 503, headers: {} }, 'parked'],
  ]) {
    const before = await apps.messages({ topic: 'call:bank:other' });
    answer(result);
    await apps.until({ topic: 'call:bank:other' }, ...before, { state });
  }
});

test('a rejected result reaches its caller, and automatic retries end at the cap', async () => {
  const apps = await Apps.start();
  let calls = 0;
  const options = {
    ...PAY,
    automatic: true,
    retry: { maxRetries: 3 },
    isSuccess: async ({ code }) => code === 0,
  };
  const pay = apps.client('crm').wrap(options, async () => ({ code: ++calls }));
  expect(await pay()).toEqual({ code: 1 });
  const { id } = await apps.until(
    {},
    { state: 'parked', lastError: 'the success test rejected the result: {"code":4}' },
  );
  expect((await apps.world.cli('messages', 'resend', id)).code).toBe(1);
  expect(calls).toBe(4);
});

test('a call whose success test throws may have succeeded, so it is never retried without a person', async () => {
  const apps = await Apps.start();
  let calls = 0;
  const options = { ...PAY, automatic: true, isSuccess: ({ data }) => data.ok };
  expect(await apps.client('crm').wrap(options, async () => ({ code: calls++ }))()).toEqual({ code: 0 });
  await apps.until(
    {},
    { state: 'parked', attempts: 1, lastError: expect.stringContaining('may have succeeded') },
  );
  const other = apps.client('books');
  await other.wrap(options, async () => (calls++ === 1 ? { data: { ok: false } } : {}))();
  await apps.until({ app: 'books' }, { parkedReason: 'app books asked for a person to look at it' });
  expect(calls).toBe(3);
});

test.each([
  [{ redacts: ['card'] }, 'redacts is not an option'],
  [{ redact: 'card' }, 'redact must be a list'],
  [{ retry: { delay: 1000 } }, 'retry must be a policy'],
  [{ retry: { tries: 1 } }, 'retry must be a policy'],
  [{ save: () => 1 }, 'go together'],
])('the options %j are refused before any call', (options, cause) => {
  const crm = new Budan({ url: NOWHERE, token: 't', runsRepushes: false });
  expect(() => crm.wrap({ ...PAY, ...options }, fail)).toThrow(cause);
});

test("a thrown object's fields and an error's cause are kept, and a path redacts too", async () => {
  const apps = await Apps.start();
  const pay = apps.client('crm').wrap({ ...PAY, redact: ['user.card'] }, (error) => Promise.reject(error));
  await pay({ code: 7, user: { card: 1 } }).catch(() => undefined);
  await apps.until({}, { lastError: '{"code":7,"user":{"card":"[redacted]"}}' });
  await pay(new Error('outer', { cause: new Error('inner') })).catch(() => undefined);
  await apps.until({}, {}, { lastError: 'outer: inner' });
});

test('a wrapped function keeps its this, name and length', async () => {
  const apps = await Apps.start();
  const account = {
    fen: 5,
    pay(more) {
      return this.fen + more;
    },
  };
  account.pay = apps.client('crm').wrap(PAY, account.pay);
  expect([account.pay(2), account.pay.name, account.pay.length]).toEqual([7, 'pay', 1]);
});

test('a stop waits for a call that still runs, and for the listener that hears of its lost record', async () => {
  const saved = [];
  const crm = new Budan({
    url: NOWHERE,
    token: 't',
    patienceMs: 300,
    runsRepushes: false,
    onError: (error) => sleep(50).then(() => saved.push(error)),
  });
  void crm.wrap(PAY, () => sleep(50))();
  await crm.stop();
  expect(saved).toMatchObject([{ name: 'LostRecordError' }]);
});

test('a result handler that throws is reported, and does not have the call made again', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm');
  let calls = 0;
  await crm.wrap(
    { ...PAY, automatic: true, isSuccess: (count) => count > 1, onResult: fail },
    async () => ++calls,
  )();
  await apps.until({}, { state: 'confirmed', result: '{"result":2,"handlerError":"down"}' });
  expect(crm.errors).toMatchObject([{ message: expect.stringContaining('onResult') }]);
});

test('a call is not run again with arguments that lost their class, unless they are restored', async () => {
  class Money {
    fen = 5;
  }
  const apps = await Apps.start();
  const crm = apps.client('crm');
  const seen = [];
  const pay = (money) => seen.push(money instanceof Money) && fail();
  await crm
    .wrap(
      { ...PAY, automatic: true },
      pay,
    )(new Money())
    .catch(() => undefined);
  expect(crm.errors).toMatchObject([{ message: expect.stringContaining('an argument holds a Money') }]);
  expect(await apps.runJob({ state: 'parked', calls: true })).toMatchObject({ selected: 1, parked: 1 });
  await apps.until({}, { state: 'parked', attempts: 1, payload: expect.stringContaining('holds a Money') });
  expect(seen).toEqual([true]);

  const [save, restore] = [({ fen }) => fen, (fen) => [Object.assign(new Money(), { fen })]];
  await crm
    .wrap(
      { ...PAY, operation: 'refund', automatic: true, retry: { maxRetries: 1 }, save, restore },
      pay,
    )(new Money())
    .catch(() => undefined);
  await eventually(() => expect(seen).toEqual([true, true, true]));
});

test('another process runs the re-push, if it has the secret that sealed the arguments', async () => {
  const apps = await Apps.start();
  await apps
    .client('crm', { runsRepushes: false, sealingSecrets: ['old'] })
    .wrap(
      PAY,
      fail,
    )('kept')
    .catch(() => undefined);

  const without = apps.client('crm');
  without.wrap(PAY, (text) => text);
  await apps.until({}, { state: 'parked' });
  await apps.runJob({ state: 'parked', calls: true });
  await apps.until({}, { state: 'parked', lastError: expect.stringContaining('sealingSecrets') });
  await without.stop();

  apps.client('crm', { sealingSecrets: ['new', 'old'] }).wrap(PAY, (text) => text);
  await apps.runJob({ state: 'parked', calls: true });
  await apps.until({}, { state: 'confirmed', result: '"kept"' });
});

test('without the service the call still runs, and its record is reported in a form that can be posted later', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm', { url: NOWHERE, patienceMs: 50, runsRepushes: false });
  expect(await crm.wrap(PAY, async (fen) => fen * 2)(4)).toBe(8);
  await expect(crm.wrap({ ...PAY, operation: 'refund' }, fail)()).rejects.toThrow('down');
  await crm.stop();

  expect(crm.errors).toMatchObject([{ name: 'LostRecordError' }, { name: 'LostRecordError' }]);
  for (const { record } of crm.errors) await apps.post('crm', '/record', record);
  expect((await apps.messages()).map(({ state }) => state).sort()).toEqual(['confirmed', 'parked']);
});

test('a burst of thousands of calls loses no record', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm', { runsRepushes: false, patienceMs: 50 });
  const pay = crm.wrap(PAY, (fen) => fen);
  for (let fen = 0; fen < 2000; fen++) pay(fen);
  await crm.stop();
  expect(crm.errors).toEqual([]);
  expect(await (await apps.world.store()).messageSearch.list({}, 10_000)).toHaveLength(2000);
});

test('a process that ends with a record unsent says so', async () => {
  const script = `
    import { Budan } from 'budan/client';
    new Budan({ url: '${NOWHERE}', token: 't' }).wrap({ provider: 'bank', operation: 'pay' }, () => 1)('kept');
    process.exit();`;
  const { stderr } = await launch(process.execPath, ['--input-type=module', '--eval', script]).ended;
  expect(stderr).toMatch(/was not stored: the process is ending .*"arguments":\["kept"\]/);
});

test.each([[[]], [['--experimentalDecorators']]])(
  'a decorated method is re-pushed on the object that its target gives, with %j',
  async (flags) => {
    const apps = await Apps.start();
    const { folder } = apps.world;
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(ROOT, join(folder, 'node_modules/budan'));
    const file = apps.world.write(
      'app.mts',
      `import { Budan } from 'budan/client';
    const budan = new Budan({ url: '${apps.world.url}', token: 'crm-app-token' });
    class Account {
      #calls = 0;
      constructor(readonly name: string) {}
      @budan.recorded({ provider: 'bank', automatic: true, target: (name: string): Account => accounts[name]! })
      async pay(name: string, fen: number) {
        if (this.#calls++ === 0) throw new Error('down');
        return [this.name, fen];
      }
      @budan.recorded<Account, 'refund'>({ provider: 'bank', target: () => accounts.b!, description: (fen) => fen.toFixed(), isSuccess: (name) => name.length > 0 })
      refund(fen: number, note: string): string { return note; }
    }
    const accounts: Record<string, Account> = { a: new Account('a'), b: new Account('b') };
    await accounts.a!.pay('a', 5).catch(() => accounts.a!.refund(7, ''));
    const at: (day: Date, fen: number) => number = budan.wrap(
      { provider: 'bank', operation: 'at', description: (day) => day.toJSON(), onResult: (outcome) => outcome.result?.toFixed(),
        save: (day, fen) => [+day, fen], restore: ([time, fen]: [number, number]) => [new Date(time), fen] },
      (day: Date, fen: number) => +day + fen,
    );
    export function wrongUse() {
      // @ts-expect-error: the result is no string
      budan.wrap({ provider: 'a', operation: 'b', isSuccess: (result: string) => result === '' }, at);
      // @ts-expect-error: the target is of another class
      class Other { @budan.recorded({ provider: 'a', target: () => new Date() }) run() {} }
    }`,
    );
    const options = [
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2023',
      '--types',
      'node',
      '--typeRoots',
      `${ROOT}node_modules/@types`,
    ];
    expect(
      await launch(`${ROOT}node_modules/.bin/tsc`, [...options, ...flags, file], { cwd: folder }).ended,
    ).toMatchObject({ code: 0, stdout: '' });

    launch(process.execPath, ['app.mjs'], { cwd: folder });
    await apps.until({ topic: 'call:bank:pay' }, { state: 'confirmed', result: '["a",5]' });
    await apps.until({ topic: 'call:bank:refund' }, { state: 'parked', call: { description: '7' } });
  },
);
