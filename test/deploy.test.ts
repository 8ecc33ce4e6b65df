import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Client } from 'undici';
import { afterTest, temporaryFolder } from './support/cleanup.ts';
import { describeMysql, newMysqlDatabase } from './support/databases.ts';
import { findOnPath, freePort } from './support/mysql-server.js';
import { launch, launchBudan, ROOT } from './support/processes.ts';
import { eventually, times } from './support/waiting.ts';
import { ADMIN_TOKEN, orderNumber, World } from './support/world.ts';

const nginx = findOnPath('nginx');
if (!nginx && process.env.CI) throw new Error('nginx is not on the PATH');

const deployFile = (name) => readFileSync(join(ROOT, 'deploy', name), 'utf8');

/** The site as it is shipped, with its second node, on free ports and with a certificate of its own. */
async function startNginx(world, ports) {
  const { folder } = world;
  const [key, certificate, port] = [
    join(folder, 'privkey.pem'),
    join(folder, 'fullchain.pem'),
    await freePort(),
  ];
  const names = 'subjectAltName=DNS:orders.example.com,DNS:console.example.com';
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=budan', '-addext', names];
  execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  const site = deployFile('nginx.conf')
    .replaceAll('# server ', 'server ')
    .replace(/:808(\d)/g, (_, place) => `:${ports[place]}`)
    .replaceAll('listen 443', `listen 127.0.0.1:${port}`)
    .replace(/\/etc\/ssl\/budan|\/var\/log\/nginx/g, folder);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${join(folder, name)};`,
  );
  const main = `daemon off; master_process off; pid ${folder}/nginx.pid; error_log stderr; events {}`;
  world.write('nginx.conf', `${main} http { access_log off; ${scratch.join(' ')}\n${site} }`);
  launch(nginx, ['-e', 'stderr', '-c', join(folder, 'nginx.conf')]);

  const connect = (host) => {
    const client = new Client(`https://127.0.0.1:${port}`, { connect: { ca: readFileSync(certificate) } });
    afterTest(() => client.destroy());
    const caller = { connections: 0, call };
    client.on('connect', () => caller.connections++);
    async function call(path, token, body?) {
      const headers = { host, authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const answer = await client.request({ path, method: body ? 'POST' : 'GET', headers, body });
      return { status: answer.statusCode, text: await answer.body.text() };
    }
    return caller;
  };
  return { orders: connect('orders.example.com'), operators: connect('console.example.com') };
}

(nginx ? test : test.skip)(
  'nginx takes orders over one TLS connection, also when a node dies, and keeps the console to its own name',
  async () => {
    const world = await World.create();
    const [ports, nodes] = [[], []];
    for (let place = 0; place < 4; place++) ports.push(await freePort());
    for (const first of [0, 2]) {
      world.configure({
        listen: `127.0.0.1:${ports[first]}`,
        admin: { listen: `127.0.0.1:${ports[first + 1]}` },
      });
      nodes.push(await world.serveInProcessOfItsOwn());
    }
    const { orders, operators } = await startNginx(world, ports);
    const { token } = world.settings.platforms.shop;
    const place = async (serial) =>
      (
        await orders.call(
          '/platforms/shop/orders?mobile=13800000000',
          token,
          JSON.stringify(orderNumber(serial)),
        )
      ).status;

    await eventually(async () => expect(await place(0)).toBeLessThan(300));
    await world.untilAll(1, { status: 'CHARGED_NOTIFIED' });
    nodes[0].child.kill('SIGKILL');
    await nodes[0].ended;
    for (const serial of [1, 2, 3, 4]) expect(await place(serial)).toBeLessThan(300);
    await world.untilAll(5, { status: 'CHARGED_NOTIFIED' });

    expect(orders.connections).toBe(1);
    for (const path of ['/messages', '/messages/pull'])
      expect((await orders.call(path, 'no-such-token', '{}')).status).toBe(401);
    expect((await orders.call('/api/status', ADMIN_TOKEN)).status).toBe(404);
    expect((await operators.call('/api/status', ADMIN_TOKEN)).status).toBe(200);
    const statement = [
      '订单号,金额,状态,备注',
      ...times(100, (index) => `X${index},1,成功,${'x'.repeat(30_000)}`),
    ].join('\n');
    const report = await operators.call(
      '/api/statements?supplier=own&date=2026-03-01',
      ADMIN_TOKEN,
      statement,
    );
    expect(JSON.parse(report.text)).toMatchObject({ differenceCount: 100 });
    const log = ['budan.log', 'budan-errors.log']
      .map((name) => readFileSync(join(world.folder, name), 'utf8'))
      .join();
    expect([log.includes('POST /platforms/shop/orders'), log.includes('13800000000')]).toEqual([true, false]);
  },
);

describeMysql("the compose file's configuration", () => {
  test('serves on two nodes, with the secrets that the docs make', async () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, 'deploy'));
    const [, script] = /```sh\n(cd deploy[^]*?)```/.exec(
      readFileSync(join(ROOT, 'docs/deploying.md'), 'utf8'),
    );
    const database = await newMysqlDatabase();
    execFileSync('sh', ['-c', script], { cwd: folder });
    const secrets = readFileSync(join(folder, 'deploy/.env'), 'utf8').matchAll(/^(\w+)=(.*)$/gm);
    const env = Object.fromEntries([...secrets].map(([, name, value]) => [name, value]));

    const ports = [await freePort(), await freePort()];
    for (const port of ports) {
      const settings = deployFile('budan.yaml')
        .replace(/mysql:\/\/.*/, database)
        .replace('0.0.0.0:8080', `127.0.0.1:${port}`)
        .replace('0.0.0.0:8081', '127.0.0.1:0');
      const file = join(folder, `${port}.yaml`);
      writeFileSync(file, settings);
      launchBudan(['serve', '--config', file], { env });
    }
    for (const port of ports)
      await eventually(async () => expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200));
  });
});

test('each metric of the dashboard is one that budan gives', async () => {
  const world = await World.start();
  const answer = await fetch(`${world.service.adminUrl}/metrics`, {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  const given = [...(await answer.text()).matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
  const { panels } = JSON.parse(deployFile('grafana-dashboard.json'));
  const used = panels.flatMap(({ targets: [{ expr }] }) =>
    expr.match(/budan_\w+/g).map((name) => name.replace(/_bucket$/, '')),
  );
  expect(given).toEqual(expect.arrayContaining(used));
});
