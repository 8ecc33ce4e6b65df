import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Budan, MemorySeenStore } from 'budan/client';
import { Apps } from '../support/apps.ts';
import { freePort } from '../support/mysql-server.js';
import { launch } from '../support/processes.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { shortLease } from '../support/world.ts';

test('the client loads no driver, native module or part of the service', async () => {
  const hook =
    'export function load(url, context, next) { process._rawDebug(url); return next(url, context); }';
  const script = `(await import('node:module')).register('data:text/javascript,${hook}'); await import('budan/client')`;
  const { code, stderr } = await launch(process.execPath, ['--input-type=module', '--eval', script]).ended;
  expect(code).toBe(0);
  const origins = stderr.match(/(?<=node_modules\/|dist\/src\/)[\w-]+(?=\/)/g);
  expect([...new Set(origins)].sort()).toEqual(['client', 'lib', 'lossless-json', 'p-limit', 'yocto-queue']);
});

test('a redo task is retried until its handler succeeds, with large integers intact', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm');
  const payloads = [];
  crm.handle('sync', (payload, { attempt }) => {
    payloads.push(payload);
    if (attempt < 5) throw new Error('not yet');
    return { synced: payload.big };
  });
  const payload = { big: 9007199254740993n, small: 7, text: '话费' };
  const { id } = await crm.redo('sync', payload, { maxRetries: 4 });
  await apps.send('for-another-process');

  await apps.until(id, { state: 'confirmed', from: 'crm', to: 'crm', result: '{"synced":9007199254740993}' });
  expect(payloads).toEqual(times(5, () => payload));
  await apps.until('for-another-process', { state: 'waiting', attempts: 0 });
  expect(crm.errors).toEqual([]);
});

test('a handler may run for several leases, and a stop waits for it and takes no more', async () => {
  const apps = await Apps.start(shortLease(1500));
  const crm = apps.client('crm', { concurrency: 1 });
  const started = latch();
  crm.handle('note', async (_, { signal }) => {
    started.open();
    await sleep(4000, undefined, { signal });
  });
  await apps.send('m1');
  await started.opened;
  await apps.send('m2');
  await crm.stop();
  expect(await apps.messages()).toMatchObject([
    { story: ['delivery confirmed'] },
    { state: 'waiting', attempts: 0 },
  ]);
});

test('work that outlasts an outage and its lease is told so, and is not done twice', async () => {
  const apps = await Apps.start({ ...shortLease(1000), listen: `127.0.0.1:${await freePort()}` });
  const crm = apps.client('crm');
  const mayEnd = latch();
  const signals = [];
  crm.handle('note', (_, { signal }) => signals.push(signal) && mayEnd.opened);
  await apps.send('m1');
  await eventually(() => expect(signals).toHaveLength(1));
  await apps.world.stop();
  await eventually(() => expect(signals[0].aborted).toBe(true));

  const sending = apps.client('shop').send({ id: 'm2', topic: 'note', to: 'books', payload: 1 });
  await apps.world.serve();
  expect(await sending).toEqual({ id: 'm2', recipients: ['books'] });
  await apps.until('m1', { state: 'in-flight', attempts: 1 });
  mayEnd.open();
  await apps.until('m1', { state: 'confirmed', attempts: 2 });
  expect(signals).toHaveLength(1);
  expect(crm.errors[0].message).toContain('could not pull');
});

test("the user's seen-store decides what is skipped, by app, sender and id", async () => {
  const apps = await Apps.start();
  const seen = new Set(['crm shop m1', 'shop books m1']);
  const handled = [];
  apps.client('crm', { seen }).handle('note', (_, { from, id }) => void handled.push(`${from} ${id}`));
  await apps.send('m1');
  await apps.send('m1', { from: 'books' });
  await apps.until('m1', { state: 'confirmed' }, { state: 'confirmed' });
  expect(handled).toEqual(['books m1']);
  expect([...seen]).toEqual(['crm shop m1', 'shop books m1', 'crm books m1']);
});

test('work that is done is confirmed, whatever it returns and even if the seen-store fails', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm', {
    seen: { has: () => false, add: () => Promise.reject(new Error('full')) },
  });
  const circular = { text: 'x'.repeat(100_000) };
  crm.handle('note', () => Object.assign(circular, { circular }));
  await apps.send('m1');
  await apps.until('m1', { story: ['delivery confirmed'] });
  expect(crm.errors).toMatchObject([{ message: expect.stringContaining('full') }]);
});

test('a confirmed message that an operator resends is handled again, once for each resend', async () => {
  const apps = await Apps.start();
  const handled = [];
  apps.client('crm').handle('note', (_, { resends }) => void handled.push(resends));
  await apps.send('m1');
  for (const attempts of [1, 2]) {
    await apps.until('m1', { state: 'confirmed', attempts });
    await apps.world.cliJson('messages', 'resend', 'm1', '--state', 'confirmed');
  }
  await apps.until('m1', { state: 'confirmed', attempts: 3 });
  expect(handled).toEqual([0, 1, 2]);
});

test('a parked message that was handled after all is only confirmed by a resend', async () => {
  const apps = await Apps.start();
  await apps.park('m1');
  const handled = [];
  apps.client('crm', { seen: new Set(['crm shop m1']) }).handle('note', (payload) => handled.push(payload));
  await apps.world.cliJson('messages', 'resend', 'm1');
  await apps.until('m1', { state: 'confirmed' });
  expect(handled).toEqual([]);
});

test('a payload that JSON would change is refused when it is sent, with the place and the cause', async () => {
  class Money {
    #fen = 5;
    currency = 'CNY';
    get fen() {
      return this.#fen;
    }
  }
  const circular = { list: [] };
  circular.list.push(circular);
  const apps = await Apps.start();
  const crm = apps.client('crm');
  for (const [payload, cause] of [
    [new Map([['a', 1]]), 'payload is of the class Map'],
    [{ rows: [{ tags: new Set([1]) }] }, 'payload.rows[0].tags is of the class Set'],
    [{ toJSON: () => new Set([1]) }, 'class Set'],
    [{ cause: new Error('no') }, 'class Error'],
    [{ unawaited: Promise.resolve(1) }, 'class Promise'],
    [[/a/], 'class RegExp'],
    [new Uint8Array(2), 'class Uint8Array'],
    [new URLSearchParams('a=1'), 'class URLSearchParams'],
    [{ fen: NaN }, 'payload.fen is NaN'],
    [{ fen: -Infinity }, 'is -Infinity'],
    [[1, undefined], 'payload[1] is undefined'],
    [{ at: new Date('never') }, 'an invalid date'],
    [{ run: () => 1 }, 'a function'],
    [Symbol('s'), 'a symbol'],
    [new Money(), 'getters or private fields'],
    [circular, 'payload.list[0] refers to itself'],
  ])
    await expect(crm.redo('sync', payload)).rejects.toMatchObject({
      name: 'BudanError',
      message: expect.stringContaining(cause),
    });
  expect(await apps.messages()).toEqual([]);
});

test('dates, instances with plain fields and repeated objects still travel', async () => {
  class Line {
    fen = 5;
  }
  const apps = await Apps.start();
  const line = new Line();
  await apps.client('crm').redo('sync', { at: new Date(0), lines: [line, line], absent: undefined });
  await apps.until({}, { payload: '{"at":"1970-01-01T00:00:00.000Z","lines":[{"fen":5},{"fen":5}]}' });
});

test('the default seen-store forgets the oldest', () => {
  const seen = new MemorySeenStore(2);
  for (const key of 'xyabc') seen.add(key);
  expect([...'xyabc'].map((key) => seen.has(key))).toEqual([false, false, false, true, true]);
});

test('mistakes are named at once', async () => {
  const apps = await Apps.start();
  const crm = apps.client('crm');
  await expect(crm.send({ topic: 'unheard', payload: 1 })).rejects.toMatchObject({
    status: 422,
    message: expect.stringContaining('no app subscribes'),
  });
  await expect(apps.client('stranger').redo('x', 1)).rejects.toMatchObject({ status: 401 });
  expect(() => crm.handle('a\nb', () => 1)).toThrow('is no topic');
  expect(() => new Budan({ url: 'localhost:8080', token: 't' })).toThrow('url must be');
  expect(() => new Budan({ url: apps.world.url })).toThrow('token must be');
});
