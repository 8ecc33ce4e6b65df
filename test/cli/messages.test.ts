import { expect, test } from '@jest/globals';
import { Apps } from '../support/apps.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, times } from '../support/waiting.ts';
import { shortLease } from '../support/world.ts';

const CALL = {
  topic: 'call',
  payload: {},
  provider: 'bank',
  direction: 'out',
  operation: 'pay',
  durationMs: 5,
};

describeEachDatabase('the message commands', (newDatabase) => {
  const start = async (settings = {}) => Apps.start({ database: await newDatabase(), ...settings });

  test('list selects by id, app, topic, state and time, across the unfinished and the log', async () => {
    const apps = await start();
    await apps.park('parked');
    await apps.send('confirmed', { topic: 'other' });
    await apps.post(
      'crm',
      '/confirm',
      `{"receipt":"${(await apps.take()).receipt}","result":9007199254740993}`,
    );
    await apps.send('in-flight', { from: 'books' });
    await apps.take();
    await apps.send('waiting', { to: 'books' });

    const ids = async (...args) =>
      (await apps.world.cliJson('messages', 'list', ...args)).map(({ id }) => id);
    expect(await ids()).toEqual(['waiting', 'in-flight', 'confirmed', 'parked']);
    for (const state of ['waiting', 'in-flight', 'confirmed', 'parked'])
      expect(await ids('--state', state)).toEqual([state]);
    expect(await ids('--app', 'crm', '--from', 'shop', '--topic', 'note')).toEqual(['parked']);
    const [{ sentAt }] = await apps.messages({ ids: ['confirmed'] });
    expect(await ids('--since', String(sentAt), '--until', String(sentAt))).toEqual(['confirmed']);
    expect((await apps.world.cli('messages', 'show', 'confirmed', '--json')).stdout).toContain(
      '"result": 9007199254740993\n',
    );
    expect(await apps.world.cliJson('messages', 'show', 'parked')).toMatchObject({
      state: 'parked',
      payload: { id: 'parked' },
      history: [{ answer: 'failed', message: 'no' }, { event: 'parked' }],
    });
    expect((await apps.world.cli('status')).stdout).toMatch(/^1 +app crm did not confirm it/m);
  });

  test('a filter takes only the parked, a dry run changes nothing, and the finished must be asked for', async () => {
    const apps = await start();
    await apps.park('m1');
    await apps.send('m2', { delay: '1h' });
    const act = (...args) => apps.world.cliJson('messages', ...args);
    expect(await act('discard', '--app', 'crm', '--dry-run')).toMatchObject({ done: 1, dryRun: true });
    await apps.until({}, { state: 'parked' }, { state: 'waiting' });
    expect(await act('discard', '--app', 'crm', '--note', 'by mistake')).toMatchObject({
      done: 1,
      refused: 0,
    });
    await apps.until({}, { state: 'discarded' }, { state: 'waiting' });

    expect(await apps.world.cli('messages', 'resend', 'm1', 'typo')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/m1 .*it is discarded.*\ntypo .*no such message\n0 resent, 2 refused/),
    });
    expect(await act('resend', 'm1', '--state', 'discarded')).toMatchObject({ done: 1 });
    const { receipt, ...message } = await apps.take();
    expect(message).toMatchObject({ id: 'm1', payload: { id: 'm1' } });
    expect((await apps.world.cli('messages', 'discard', 'm1')).stdout).toContain('it is being delivered');
    await apps.post('crm', '/confirm', { receipt });
    await apps.until('m1', {
      story: ['delivery failed', 'parked', 'operator discarded', 'operator resent', 'delivery confirmed'],
    });
  });

  test('more messages than one commit holds are released to any instance, and a parked one stays parked', async () => {
    const apps = await start();
    await apps.park('parked', { instance: 'gone' });
    await Promise.all(times(120, (index) => apps.send(`m${index}`, { instance: 'gone' })));
    await apps.send('other', { instance: 'alive' });
    expect(await apps.world.cliJson('messages', 'release', '--instance', 'gone')).toMatchObject({
      done: 121,
    });
    expect([
      ...(await apps.pull({ max: 100 })),
      ...(await apps.pull({ max: 100, instance: 'new' })),
    ]).toHaveLength(120);
    await apps.until('parked', { state: 'parked', instance: null });
    await apps.until('other', { state: 'waiting', instance: 'alive' });
  });

  test('a call is never re-pushed after a success or past its cap, even if its last lease ran out unseen', async () => {
    const apps = await start({ ...shortLease(200), jobs: { 'retry-messages': 'off' } });
    await apps.post('crm', '/record', { ...CALL, id: 'good', result: 1 });
    await apps.post('crm', '/record', { ...CALL, id: 'bad', error: 'no', retry: { maxRetries: 1 } });
    expect((await apps.world.cli('messages', 'resend', '--state', 'confirmed', '--calls')).stdout).toContain(
      'would be made twice',
    );
    await apps.runJob({ ignoreDueTime: true, includeParked: true });
    expect((await apps.world.cli('messages', 'resend', '--app', 'crm')).stderr).toContain(
      'calls were left out',
    );
    expect(await apps.pull()).toEqual([]);

    expect(await apps.runJob({ id: ['bad', 'typo'], includeParked: true })).toMatchObject({
      rescheduled: 1,
      notFound: ['typo'],
    });
    const { leaseExpiresAt } = await apps.take();
    await eventually(() => expect(Date.now()).toBeGreaterThan(leaseExpiresAt));
    expect((await apps.world.cli('messages', 'resend', 'bad')).stdout).toContain(
      'has reached its cap of 1 retries',
    );
    await apps.runJob();
    expect(await apps.runJob({ state: 'parked', calls: true })).toMatchObject({ selected: 1, parked: 1 });
    expect(await apps.pull()).toEqual([]);
    await apps.until('bad', { state: 'parked', attempts: 2 });
  });
});

test.each([[false], [true]])(
  'a call that was confirmed too late is not made again, with automatic %j',
  async (automatic) => {
    const apps = await Apps.start({ ...shortLease(200), jobs: { 'retry-messages': 'off' } });
    await apps.post('crm', '/record', { ...CALL, id: 'c1', error: 'no', automatic });
    await apps.runJob({ id: 'c1', includeParked: true });
    const { receipt, leaseExpiresAt } = await apps.take();
    await eventually(() => expect(Date.now()).toBeGreaterThan(leaseExpiresAt));
    expect((await apps.post('crm', '/confirm', { receipt })).status).toBe(409);

    expect(await apps.pull()).toEqual([]);
    await apps.until('c1', { state: 'parked', lastError: 'it was confirmed after its lease had ended' });
    expect((await apps.world.cli('messages', 'resend', 'c1')).stdout).toContain('would be made twice');
  },
);

test('what is ambiguous, misspelt or unbounded is bad usage', async () => {
  const apps = await Apps.start();
  await apps.send('twice');
  await apps.send('twice', { from: 'books' });
  await apps.send('wide', { to: undefined, topic: 'invoice.created' });
  for (const [args, cause] of [
    [['messages', 'discard', 'twice'], 'give --from'],
    [['messages', 'show', 'twice'], 'give --from'],
    [['messages', 'show', 'wide'], 'give --app'],
    [['messages', 'resend'], 'give message ids'],
    [['messages', 'release', '--app', 'crm'], '--instance'],
    [['messages', 'list', '--app', 'crn'], 'app crn is not configured'],
    [['messages', 'list', '--state', 'done'], '--state must be one of'],
    [['job', 'run', 'retry-messages', '{"topics":"a"}'], 'topics is not a known name'],
  ])
    expect(await apps.world.cli(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(await apps.messages({ states: ['waiting'] })).toHaveLength(4);
});
