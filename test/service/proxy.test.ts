import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createTlsServer } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { send } from '#src/adapters/http-client/outbound.js';
import { secretsOf } from '#src/app/config/secrets.js';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';
import { offlineConfig } from '../support/configs.ts';
import { proxyServer } from '../support/proxy-server.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const credentials = 'budan:p@ss%word';
const withPassword = (url, password = 'p%40ss%word') => url.replace('//', `//budan:${password}@`);
const through = (proxy, request, timeoutMs?) => send(request, { ...callOf(timeoutMs), proxy });

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

async function closedAddress() {
  const server = createServer();
  const address = await listening(server);
  await once(server.close(), 'close');
  return address;
}

test('plain http needs a tunnel only for what a proxy might repeat to our cost', async () => {
  const [vendor, squid] = [await cannedServer('ok'), await proxyServer({ credentials, opensTunnels: false })];
  const ask = (request) => through(withPassword(squid.url), { url: `${vendor.url}/a?b`, ...request });
  expect(await ask({ method: 'POST', body: 'c' })).toMatchObject({ text: 'ok' });
  expect(await ask({ method: 'GET', isReadOnly: true })).toMatchObject({ text: 'ok' });
  for (const method of ['GET', 'PUT', 'DELETE'])
    expect(await ask({ method })).toEqual({ status: 'not-sent', message: expect.stringContaining('403') });
  expect(squid.seen.slice(0, 2)).toEqual([`POST ${vendor.url}/a?b`, `GET ${vendor.url}/a?b`]);
  expect(vendor.requests).toMatchObject([
    { url: '/a?b', body: 'c', headers: { host: new URL(vendor.url).host } },
    { headers: { 'cache-control': 'no-cache, no-store' } },
  ]);
});

test('a request is not-sent only if the proxy cannot have had it', async () => {
  const [vendor, proxy] = [await cannedServer('ok'), await proxyServer({ credentials })];
  const closed = `http://${await closedAddress()}`;
  const hangsUp = `http://${await listening(createServer((socket) => socket.once('data', () => socket.destroy())))}`;
  const outcomes = async (via, url) => [
    (await through(via, { method: 'GET', url })).status,
    await through(via, { method: 'POST', url }).then(({ httpStatus, status }) => httpStatus ?? status),
  ];
  expect(await outcomes(closed, vendor.url)).toEqual(['not-sent', 'not-sent']);
  expect(await outcomes(hangsUp, vendor.url)).toEqual(['not-sent', 'unknown']);
  expect(await outcomes(withPassword(proxy.url, 'wrong'), vendor.url)).toEqual(['not-sent', 'unknown']);
  expect(await outcomes(withPassword(proxy.url), closed)).toEqual(['not-sent', 503]);
  expect(vendor.requests).toEqual([]);
  expect(proxy.seen).toHaveLength(4);
});

test('a request whose tunnel breaks is unknown, and is not sent again', async () => {
  const received = [];
  const vendor = createServer((socket) =>
    socket.on('data', (bytes) => received.push(bytes) && socket.destroy()),
  );
  const proxy = await proxyServer();
  const url = `http://${await listening(vendor)}`;
  expect(await through(proxy.url, { method: 'GET', url })).toMatchObject({ status: 'unknown' });
  expect([received.length, proxy.seen.length]).toEqual([1, 1]);
});

test('nothing goes through a tunnel that opens after the deadline', async () => {
  const slow = createServer();
  const url = `http://${await listening(slow)}`;
  const sending = through(url, { method: 'GET', url: `http://${await closedAddress()}` }, 200);
  const [socket] = await once(slow, 'connection');
  await once(socket, 'data');
  expect(await sending).toEqual({ status: 'not-sent', message: 'timed out' });

  const received = [];
  socket.on('data', (bytes) => received.push(String(bytes))).end('HTTP/1.1 200 OK\r\n\r\n');
  await once(socket, 'close');
  expect(received).toEqual([]);
});

test('an https supplier is reached through a tunnel, and a destination may have another proxy or none', async () => {
  const world = await World.create();
  const openssl = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=vendor -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `${openssl} -keyout key -out cert`.split(' '), {
    cwd: world.folder,
    stdio: 'ignore',
  });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(world.folder, name)));
  const heard = [];
  const vendor = await listening(
    createTlsServer(
      { key, cert },
      ({ headers }, response) => heard.push(headers) && response.end('{"status":"charged"}'),
    ),
  );
  const [common, other] = [await proxyServer({ credentials }), await proxyServer()];
  await world
    .configure({
      proxy: withPassword(common.url),
      suppliers: { own: { baseUrl: `https://${vendor}` }, juhe: { proxy: other.url } },
      platforms: { shop: { proxy: 'none' } },
    })
    .serveInProcessOfItsOwn({ env: { NODE_EXTRA_CA_CERTS: join(world.folder, 'cert') } });
  await world.place(orderNumber(1));
  await world.place(orderNumber(2, 'phone'));
  await world.untilAll(2, { status: 'CHARGED_NOTIFIED' });
  expect(common.seen).toEqual([`CONNECT ${vendor}`]);
  expect(other.seen).toContain(`POST ${world.suppliers.juhe.url}/onlineorder`);
  expect(heard).toEqual([expect.not.objectContaining({ 'proxy-authorization': expect.anything() })]);
});

test("callbacks, alerts, the XXL-JOB admin and a module's fetch go through it too", async () => {
  const [peer, proxy] = [await cannedServer({ code: 200 }), await proxyServer({ credentials })];
  const world = await World.create();
  const path = world.write(
    'own.mjs',
    `export default {
      async charge({ account }, call) {
        const sent = await fetch('${peer.url}/module', { method: 'POST', body: account });
        const asked = await fetch('${peer.url}/module');
        call.log.info(call.proxy);
        return { status: account.endsWith('1') && (await sent.json()).code === asked.status ? 'charged' : 'unknown' };
      },
    };`,
  );
  await world
    .configure({
      proxy: withPassword(proxy.url),
      suppliers: { mine: { type: 'module', path } },
      products: { vip: { suppliers: ['mine'] } },
      alerts: { webhookUrl: `${peer.url}/alerts` },
      jobs: { 'send-alerts': { every: '20ms' } },
      xxlJob: { adminUrl: peer.url, accessToken: 'xxl-own-token', listen: '127.0.0.1:0' },
    })
    .serve();
  await world.place(orderNumber(1));
  await world.place(orderNumber(2));
  await eventually(() =>
    expect(proxy.seen).toEqual(
      expect.arrayContaining([
        ...['module', 'alerts', 'api/registry'].map((to) => `POST ${peer.url}/${to}`),
        `CONNECT ${new URL(peer.url).host}`,
        `POST ${world.platforms.shop.url}/callback`,
      ]),
    ),
  );
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  await eventually(() => expect(world.logLines.join()).toContain('[secret]@127.0.0.1'));
  expect(world.logLines.join()).not.toContain('ss%word');
});

test('alerts and XXL-JOB may have their own, and the password of every proxy is masked', () => {
  const url = 'http://127.0.0.1:1';
  const own = (name) => ({ proxy: withPassword(url, `${name}%40pass`) });
  const settings = (alerts, xxlJob) => ({
    ...own('all'),
    alerts: { webhookUrl: url, ...alerts },
    xxlJob: { adminUrl: url, accessToken: 'own', ...xxlJob },
    platforms: { shop: own('shop') },
    suppliers: { a: own('a') },
    apps: { erp: { token: 'erp', webhookUrl: url, signingSecret: 'c2VjcmV0', ...own('erp') } },
  });
  const { alerts, xxlJob } = offlineConfig(settings({ proxy: 'none' }, { proxy: 'none' }));
  expect([alerts.proxy, xxlJob.proxy]).toEqual([undefined, undefined]);
  const spellings = ['all', 'alerts', 'xxl', 'shop', 'a', 'erp'].flatMap((name) => [
    `${name}%40pass`,
    `${name}@pass`,
    btoa(`budan:${name}@pass`),
  ]);
  expect(secretsOf(offlineConfig(settings(own('alerts'), own('xxl'))))).toEqual(
    expect.arrayContaining(spellings),
  );
});
