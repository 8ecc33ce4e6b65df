import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Apps, pushedTo, SIGNING_SECRET } from '../support/apps.ts';
import { cannedServer } from '../support/canned-server.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { launch } from '../support/processes.ts';
import { times } from '../support/waiting.ts';

const PULLED_AGAIN = { webhookUrl: undefined, signingSecret: undefined, timeout: undefined };

describeEachDatabase('pushing', (newDatabase) => {
  const start = async (settings = {}) => Apps.start({ database: await newDatabase(), ...settings });

  test('every retry is the same signed webhook, and a resend gets a fresh budget', async () => {
    const { url, requests } = await cannedServer(`no: ${SIGNING_SECRET}`, 500);
    const apps = await start({ apps: { crm: pushedTo(url) } });
    await apps.post('shop', '', '{"id":"单-1","topic":"note","to":"crm","payload":[9007199254740993]}');
    await apps.until('单-1', { state: 'parked', attempts: 3, lastError: 'HTTP 500 no: whsec_[secret]' });
    expect(await apps.runJob({ state: 'parked' })).toMatchObject({ selected: 1, rescheduled: 1 });
    const { deliveryId } = await apps.until('单-1', { state: 'parked', attempts: 6 });

    expect(requests).toHaveLength(6);
    for (const { body, headers } of requests) {
      expect(body).toBe('{"id":"单-1","from":"shop","topic":"note","payload":[9007199254740993]}');
      expect(new Webhook(SIGNING_SECRET).verify(body, headers)).toMatchObject({ id: '单-1' });
      expect(headers['webhook-id']).toBe(deliveryId);
    }
  });

  test('the body of a confirmed message that is resent says so', async () => {
    const { url, requests } = await cannedServer('', 204);
    const apps = await start({ apps: { crm: pushedTo(url) } });
    await apps.send('m1');
    await apps.until('m1', { state: 'confirmed' });
    await apps.world.cliJson('messages', 'resend', 'm1', '--state', 'confirmed');
    await apps.until('m1', { state: 'confirmed', attempts: 2 });
    expect(requests.map(({ body }) => JSON.parse(body).resends)).toEqual([undefined, 1]);
  });

  test('waiting for a slot spends no retry, and a dead app delays no other', async () => {
    const { url, requests } = await cannedServer('', 204);
    const apps = await start({
      circuitBreaker: { failures: 2, pause: '1h' },
      apps: {
        crm: { ...pushedTo(url), concurrency: 1 },
        books: { ...pushedTo('http://127.0.0.1:1'), concurrency: 1 },
      },
    });
    await Promise.all(
      times(50, (index) =>
        apps.send(`m${index}`, { to: undefined, topic: 'invoice.created', retry: 'none' }),
      ),
    );
    await apps.until({ app: 'crm' }, ...times(50, () => ({ state: 'confirmed', attempts: 1 })));
    expect(requests).toHaveLength(50);
    await apps.until({ app: 'books', states: ['waiting'] }, ...times(48, () => ({ attempts: 0 })));
  });

  test('messages follow their app from pull to push, out of the configuration and back', async () => {
    const { url, requests } = await cannedServer('', 204);
    const apps = await start();
    await apps.send('free');
    await apps.send('tied', { instance: 'host' });
    await apps.send('delayed', { delay: '1h' });

    await apps.world.restart({ apps: { crm: pushedTo(url) } });
    await apps.until('free', { state: 'confirmed' });
    await apps.until('tied', { parkedReason: 'it is tied to an instance, and app crm no longer pulls' });
    await apps.world.cliJson('pause', '--app', 'crm');
    await apps.send('queued');

    await apps.world.restart({ apps: { crm: PULLED_AGAIN } });
    await apps.world.cliJson('resume', '--app', 'crm');
    await apps.post('crm', '/confirm', { receipt: (await apps.take()).receipt });
    await apps.until('tied', { state: 'waiting' });

    await apps.world.restart({ apps: { crm: undefined } });
    await apps.until(
      { states: ['parked'] },
      ...times(2, () => ({ parkedReason: 'app crm is no longer configured' })),
    );
    await apps.world.restart({ apps: { crm: { token: 'crm-app-token' } } });
    await apps.until('delayed', { state: 'waiting' });
    expect((await apps.take({ max: 9, instance: 'host' })).id).toBe('tied');
    expect(requests.map(({ body }) => JSON.parse(body).id)).toEqual(['free']);
  });

  test('the example shows a parked push, a re-pushed method and a killed consumer', async () => {
    const { code, stdout, stderr } = await launch(process.execPath, [
      'examples/messages/tour.js',
      await newDatabase(),
    ]).ended;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });

    const failedAt = [...stdout.matchAll(/^(\S+ \S+) +delivery → failed/gm)].map(([, time]) =>
      Date.parse(time),
    );
    expect(failedAt).toHaveLength(4);
    for (const [index, leastMs] of [300, 900, 2700].entries())
      expect(failedAt[index + 1] - failedAt[index]).toBeGreaterThanOrEqual(leastMs);
    expect(stdout).toMatch(
      /parked: app erp did not confirm it.*\n.*resent by .*: erp is back\n.*delivery → confirmed/,
    );
    expect(stdout).toContain(
      '[erp] took /webhook {"id":"invoice-1","from":"crm","topic":"invoice.created","payload":{"invoiceId":9007199254740993}}',
    );

    expect(stdout.match(/(?<=\[crm] contract C-7 is ).*/g)).toEqual(['not booked', 'booked']);
    expect(stdout).toContain('[erp] took /contracts {"number":"C-7","bankAccount":"6222000011112222"}');
    expect(stdout).toContain('{"arguments":[{"number":"C-7","bankAccount":"[redacted]"}]');

    expect(stdout.match(/^\[.*report for.*/gm)).toEqual([
      '[crm] building the report for 2026-03, attempt 1',
      '[new crm] building the report for 2026-03, attempt 2',
      '[new crm] built the report for 2026-03',
    ]);
  }, 120_000);
});

test('Retry-After puts a retry off', async () => {
  const { url } = await cannedServer('', 429, { 'retry-after': '600' });
  const apps = await Apps.start({ apps: { crm: pushedTo(url) } });
  await apps.send('m1');
  const { nextAttemptAt, updatedAt } = await apps.until('m1', { attempts: 1 });
  expect(nextAttemptAt - updatedAt).toBe(600_000);
});
