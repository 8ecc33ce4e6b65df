import { expect, test } from '@jest/globals';
import pino from 'pino';
import { parseJsonKeeping } from '#src/lib/input/raw-json.js';
import { systemClock } from '#src/lib/time/clock.js';
import { Services } from '#src/services/services.js';
import { Apps } from '../support/apps.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { shortLease } from '../support/world.ts';

describeEachDatabase('pulling', (newDatabase) => {
  const start = async (settings = {}) => Apps.start({ database: await newDatabase(), ...settings });

  test('only the addressed app can pull, confirm, fail or extend, and a receipt works once', async () => {
    const apps = await start();
    await apps.send('m1');
    expect(await apps.pull({}, 'books')).toEqual([]);
    const { receipt } = await apps.take();
    expect(await apps.pull()).toEqual([]);

    const statuses = async (app, given) => [
      (await apps.post(app, '/extend', { receipt: given })).status,
      (await apps.post(app, '/confirm', { receipt: given, result: { ok: true } })).status,
      (await apps.post(app, '/fail', { receipt: given, error: 'no' })).status,
    ];
    expect(await statuses('books', receipt)).toEqual([409, 409, 409]);
    for (const forged of ['', 'junk', receipt.slice(0, 25), `${receipt}A`])
      expect(await statuses('crm', forged)).toEqual([409, 409, 409]);
    expect(await statuses('crm', receipt)).toEqual([200, 200, 409]);
    await apps.until('m1', { state: 'confirmed', result: '{"ok":true}', story: ['delivery confirmed'] });
  });

  test('an unconfirmed message comes back after its lease, and the old receipt is refused', async () => {
    const apps = await start({ ...shortLease(1000), jobs: { 'retry-messages': 'off' } });
    await apps.send('m1');
    const first = await apps.take();
    const second = await apps.take();
    expect(second).toMatchObject({ id: 'm1', attempt: 2 });
    expect(second.leaseExpiresAt).toBeGreaterThanOrEqual(first.leaseExpiresAt + 1000);
    expect((await apps.post('crm', '/confirm', { receipt: first.receipt })).status).toBe(409);
    expect((await apps.post('crm', '/confirm', { receipt: second.receipt })).status).toBe(200);
    await apps.until('m1', {
      history: [{ answer: 'lost' }, { answer: 'confirmed', isLate: true }, { answer: 'confirmed' }],
    });
  });

  test('a message whose consumer never returns is parked, and one that nobody pulled spends nothing', async () => {
    const apps = await start(shortLease(300));
    await apps.send('offline', { to: 'books', retry: 'none' });
    await apps.send('m1', { retry: 'none' });
    await apps.take();
    await apps.until('m1', { state: 'parked', story: ['delivery lost', 'parked'] });
    expect(await apps.runJob({ app: 'books', ignoreDueTime: true })).toMatchObject({
      selected: 0,
      skipped: 1,
    });
    await apps.until('offline', { state: 'waiting', attempts: 0, story: [] });
  });

  test('failures are retried as the policy says, then parked', async () => {
    const apps = await start();
    await apps.send('m1');
    for (const attempt of [1, 2, 3]) {
      const message = await apps.take();
      expect(message.attempt).toBe(attempt);
      await apps.post('crm', '/fail', {
        receipt: message.receipt,
        error: `crm-app-token\nfailed ${attempt}`,
      });
    }
    await apps.until('m1', { state: 'parked', lastError: '[secret] failed 3' });
    expect(await apps.pull()).toEqual([]);
  });

  test('a pull takes only its own instance and topics, the longest due first', async () => {
    const apps = await start();
    for (const [id, fields] of Object.entries({
      z: { topic: 'z' },
      a: { topic: 'a' },
      host: { instance: 'host' },
      host1: { instance: 'host1' },
      ab: { topic: 'ab' },
    })) {
      await apps.send(id, fields);
      const [{ sentAt }] = await apps.messages({ ids: [id] });
      await eventually(() => expect(Date.now()).toBeGreaterThan(sentAt + 1));
    }
    const ids = async (options) => (await apps.pull(options)).map(({ id }) => id);
    expect(await ids({ max: 9, instance: 'other', topics: ['note'] })).toEqual([]);
    expect(await ids({})).toEqual(['z']);
    expect(await ids({ max: 9, topics: ['a'] })).toEqual(['a']);
    expect(await ids({ max: 9, instance: 'host' })).toEqual(['host', 'ab']);
    expect(await ids({ max: 9 })).toEqual([]);
  });

  test('pulls that share a commit do not come back empty while there is a backlog', async () => {
    const apps = await start();
    await Promise.all(times(100, (index) => apps.send(`m${index}`)));
    const pulls = await Promise.all(times(40, () => apps.pull({ max: 2 })));
    expect(pulls.filter((messages) => messages.length === 0)).toEqual([]);
    expect(new Set(pulls.flat().map(({ id }) => id)).size).toBe(pulls.flat().length);
  });

  test('pullers on two nodes get each message once', async () => {
    const apps = await start();
    const urls = [apps.world.url, (await apps.world.serveInProcessOfItsOwn()).url];
    const received = [];
    const pullers = times(8, async (index) => {
      const node = { url: urls[index % 2] };
      while (received.length < 300) {
        for (const { id, receipt } of (await apps.post('crm', '/pull', { max: 7, wait: '300ms' }, node)).body
          .messages) {
          received.push(id);
          expect((await apps.post('crm', '/confirm', { receipt }, node)).status).toBe(200);
        }
      }
    });
    await Promise.all([
      ...pullers,
      ...times(300, (index) => apps.send(`m${index}`, { topic: `t${index % 3}` })),
    ]);
    expect(received.sort()).toEqual(times(300, (index) => `m${index}`).sort());
  });
});

test('by default retries wait 2, 4 and 8 minutes, and unlimited ones at most an hour', async () => {
  const apps = await Apps.start({ retry: { message: undefined } });
  const waitsInMinutes = async (id, fields, failures) => {
    await apps.send(id, { topic: id, ...fields });
    const waits = [];
    while (waits.length < failures) {
      await apps.runJob({ id, ignoreDueTime: true });
      await apps.post('crm', '/fail', { receipt: (await apps.take({ topics: id })).receipt, error: 'no' });
      const [{ nextAttemptAt, updatedAt }] = await apps.messages({ ids: [id] });
      waits.push(nextAttemptAt && (nextAttemptAt - updatedAt) / 60_000);
    }
    return waits;
  };
  const withJitter = (minutes) => expect.closeTo(minutes * 1.05, -Math.log10(minutes * 0.101));
  expect(await waitsInMinutes('default', {}, 4)).toEqual([...[2, 4, 8].map(withJitter), null]);
  expect(await waitsInMinutes('unlimited', { retry: 'unlimited' }, 7)).toEqual(
    [2, 4, 8, 16, 32, 60, 60].map(withJitter),
  );
  expect(await waitsInMinutes('own', { retry: { delay: '1h', multiplier: 1.5 } }, 2)).toEqual(
    [60, 90].map(withJitter),
  );
});

test('a waiting pull hears of a new message without any timer', async () => {
  const apps = await Apps.start();
  const waiting = latch();
  const clock = { ...systemClock, after: () => (waiting.open(), () => undefined) };
  const runtime = { clock, random: Math.random, log: pino({ level: 'silent' }) };
  const services = new Services(
    () => apps.world.service.app.services.setup(),
    await apps.world.store(),
    runtime,
  );

  const pulling = services.messagePulls.pull({ app: 'crm', max: 1, waitMs: 60_000 }, () => false);
  await waiting.opened;
  const { payload } = parseJsonKeeping('{"payload":1}', ['payload']);
  await services.messageIntake.submit({
    id: 'm1',
    from: 'shop',
    to: 'crm',
    topic: 'note',
    payload,
    traceId: 't',
  });
  expect(await pulling).toMatchObject([{ id: 'm1' }]);
});

test('a puller that hung up is given nothing', async () => {
  const apps = await Apps.start();
  await expect(
    apps.post('crm', '/pull', { wait: '30s' }, { signal: AbortSignal.timeout(200) }),
  ).rejects.toThrow();
  await apps.pull({ wait: '50ms' }, 'books');
  await apps.send('m1', { retry: 'none' });
  await apps.pull({ wait: '300ms' }, 'books');
  expect(await apps.pull()).toMatchObject([{ id: 'm1', attempt: 1 }]);
});

test('a stop answers the waiting pulls', async () => {
  const apps = await Apps.start();
  const pulling = apps.pull({ wait: '60s' });
  await apps.pull({ wait: '200ms' }, 'books');
  await apps.world.stop();
  expect(await pulling).toEqual([]);
});

test('a paused app is given nothing until it is resumed', async () => {
  const apps = await Apps.start();
  await apps.world.cliJson('pause', '--app', 'crm');
  await apps.send('m1');
  expect(await apps.pull()).toEqual([]);
  expect((await apps.world.cliJson('status')).destinations).toContainEqual(
    expect.objectContaining({
      destination: 'app:crm',
      backlog: 1,
      oldest: expect.objectContaining({ id: 'm1' }),
    }),
  );
  await apps.world.cliJson('resume', '--app', 'crm');
  expect((await apps.take()).id).toBe('m1');
});
