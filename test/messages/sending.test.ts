import { expect, test } from '@jest/globals';
import { Apps, pushedTo } from '../support/apps.ts';
import { offlineConfig } from '../support/configs.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { times } from '../support/waiting.ts';

const NOTE = { id: 'm1', topic: 'note', to: 'crm', payload: { a: 1, b: 'é' } };

describeEachDatabase('sending', (newDatabase) => {
  const start = async (settings = {}) => Apps.start({ database: await newDatabase(), ...settings });

  test('a repeat is the same message, also after it was confirmed and its app was dropped', async () => {
    const apps = await start();
    expect(await apps.post('shop', '', NOTE)).toMatchObject({
      status: 202,
      body: { id: 'm1', recipients: ['crm'] },
    });
    await apps.post('crm', '/confirm', { receipt: (await apps.take()).receipt });
    await apps.world.restart({ apps: { crm: undefined } });

    const respelt =
      '{"payload": { "b":"\\u00e9",\n"a":1 }, "to":"crm", "topic":"note", "id":"m1", "delay":"1s"}';
    expect(await apps.post('shop', '', respelt)).toMatchObject({
      status: 200,
      body: { recipients: ['crm'] },
    });
    for (const change of [
      { payload: { a: 2, b: 'é' } },
      { payload: { a: '1', b: 'é' } },
      { topic: 'other' },
      { to: 'books' },
      { instance: 'x' },
    ])
      expect((await apps.post('shop', '', { ...NOTE, ...change })).status).toBe(409);
    await apps.until({}, { state: 'confirmed', attempts: 1 });
  });

  test('an id belongs to its sender, byte for byte', async () => {
    const apps = await start();
    for (const id of ['Ab1', 'ab1', 'ab1 ']) await apps.send(id);
    await apps.send('ab1', { from: 'books' });
    expect(await apps.pull({ max: 10 })).toHaveLength(4);
  });

  test('fifty copies at once on two nodes are one message for each subscriber', async () => {
    const apps = await start();
    const urls = [apps.world.url, (await apps.world.serveInProcessOfItsOwn()).url];
    const message = { id: 'm1', topic: 'invoice.created', payload: null };
    const answers = await Promise.all(
      times(50, (index) => apps.post('shop', '', message, { url: urls[index % 2] })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([...times(49, () => 200), 202]);
    expect((await apps.messages()).map(({ to }) => to).sort()).toEqual(['books', 'crm']);

    await apps.post('crm', '/confirm', { receipt: (await apps.take()).receipt });
    await apps.until({ app: 'books' }, { state: 'waiting', payload: 'null' });
  });

  test('a payload arrives exactly as it was written', async () => {
    const apps = await start();
    const payload = String.raw`{"n":9007199254740993, "x":1.10,"e":1E400,"__proto__":{"isLosslessNumber":true},"n":"😀'\\\u0000\ud800"}`;
    await apps.post(
      'shop',
      '',
      `\uFEFF{"id":9007199254740993,"topic":"note","to":"crm","payload":${payload}}`,
    );
    const { text, body } = await apps.post('crm', '/pull');
    expect(text).toContain(`"payload":${payload}}`);
    expect(body.messages[0]).toMatchObject({
      id: '9007199254740993',
      from: 'shop',
      topic: 'note',
      attempt: 1,
    });
  });

  test('hundreds of the largest messages and results at once all fit their commits', async () => {
    const apps = await start();
    const large = "'".repeat(65_000);
    await Promise.all(times(300, (index) => apps.send(`m${index}`, { payload: large })));
    const pulled = [
      ...(await apps.pull({ max: 100 })),
      ...(await apps.pull({ max: 100 })),
      ...(await apps.pull({ max: 100 })),
    ];
    const answers = await Promise.all(
      pulled.map(({ receipt }) => apps.post('crm', '/confirm', { receipt, result: large })),
    );
    expect(answers.map(({ status }) => status)).toEqual(times(300, () => 200));
    expect((await apps.post('shop', '', { ...NOTE, payload: large + large })).status).toBe(413);
  });

  test('a delayed message is not delivered early, even by a job, but is by a resend', async () => {
    const apps = await start();
    await apps.send('later', { delay: '1h' });
    await apps.send('soon', { delay: '300ms' });
    await apps.runJob({ ignoreDueTime: true });
    expect((await apps.take({ max: 2 })).id).toBe('soon');
    const [{ sentAt, updatedAt }] = await apps.messages({ ids: ['soon'] });
    expect(updatedAt - sentAt).toBeGreaterThanOrEqual(300);

    await apps.world.cliJson('messages', 'resend', 'later');
    expect((await apps.take()).id).toBe('later');
  });

  test('a delayed message that was parked keeps its delay when a command or a job resends it', async () => {
    const apps = await start();
    for (const id of ['a', 'b']) await apps.send(id, { delay: '1h' });
    await apps.world.restart({ apps: { crm: undefined } });
    for (const id of ['a', 'b']) await apps.until(id, { state: 'parked' });
    await apps.world.stop();
    apps.world.configure({ apps: { crm: { token: 'crm-app-token' } } });

    expect(await apps.world.cliJson('messages', 'resend', 'a')).toMatchObject({ done: 1 });
    expect(await apps.world.cliJson('job', 'run', 'retry-messages', '{"state": "parked"}')).toMatchObject({
      rescheduled: 1,
    });
    await apps.world.serve();
    await apps.send('prompt');
    expect((await apps.post('crm', '/pull', { max: 9 })).body.messages).toMatchObject([{ id: 'prompt' }]);
  });
});

test('what cannot be delivered or understood is refused with its cause, and nothing is stored', async () => {
  const apps = await Apps.start({ apps: { books: pushedTo('http://127.0.0.1:1') } });
  for (const [body, status, detail] of [
    [{ ...NOTE, to: 'nobody' }, 422, 'there is no app nobody'],
    [{ ...NOTE, to: null }, 422, 'no app subscribes to note'],
    [{ ...NOTE, to: 'books', instance: 'a' }, 422, 'has no instances'],
    [{ ...NOTE, payload: undefined }, 400, 'payload is required'],
    [{ ...NOTE, dealy: '1s' }, 400, 'dealy is not a known name'],
    [{ ...NOTE, delay: 5 }, 400, 'delay must be a duration'],
    [{ ...NOTE, retry: { maxRetries: -1 } }, 400, 'retry.maxRetries must be'],
    [{ ...NOTE, retry: 'never' }, 400, 'retry must be "none", "unlimited" or a policy'],
    [{ ...NOTE, topic: 'a\tb' }, 400, 'topic must be one line'],
    ['{"id":"a","id":"b"}', 400, 'id is given twice'],
    ['{"id":"a",}', 400, 'not valid JSON'],
    ['[]', 400, 'must be a JSON object'],
    [`{"payload":${'['.repeat(30_000)}${']'.repeat(30_000)}}`, 400, 'nested deeper than 64'],
  ])
    expect(await apps.post('shop', '', body)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(detail) },
    });
  for (const path of ['', '/record', '/pull', '/confirm', '/fail', '/extend'])
    expect((await apps.post('stranger', path, NOTE)).status).toBe(401);
  expect((await apps.post('books', '/pull')).status).toBe(422);
  expect(await apps.messages()).toEqual([]);
});

test.each([
  [{ a: { token: 'same' }, b: { token: 'same' } }, 'apps.b and apps.a have the same token'],
  [{ a: { token: 't', webhookUrl: 'http://127.0.0.1/' } }, 'apps.a.signingSecret is required'],
  [{ a: { token: 't', concurrency: 2 } }, 'apps.a.webhookUrl is required'],
  [{ a: { token: 't', topic: 'x' } }, /^apps.a.topic is not a known name$/],
  [
    { a: { token: 't', ...pushedTo('http://127.0.0.1/'), timeout: '20s' } },
    'lease must be at least twice apps.a.timeout',
  ],
])('the apps %j are refused', (apps, cause) => {
  expect(() => offlineConfig({ apps })).toThrow(cause);
});
