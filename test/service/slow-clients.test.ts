import { connect } from 'node:net';
import { expect, test } from '@jest/globals';
import { Apps } from '../support/apps.ts';
import { cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';
import { freePort } from '../support/mysql-server.js';
import { eventually } from '../support/waiting.ts';
import { ADMIN_TOKEN } from '../support/world.ts';

const UPLOAD = '/api/statements?supplier=juhe&date=2024-01-01&dryRun=true';
const OPERATOR = `authorization: Bearer ${ADMIN_TOKEN}\r\n`;

const head = (path: string, more = '', length = 1000) =>
  `POST ${path} HTTP/1.1\r\nhost: budan\r\ncontent-type: application/json\r\ncontent-length: ${length}\r\n${more}\r\n`;

/** Sends `start` at once, and then one of the pieces every second. */
function slowClient(url: string, start: string, pieces: string[] = Array(60).fill('a')) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
  const client = { socket, answer: '' };
  socket.on('data', (data) => (client.answer += data)).write(start);
  const timer = setInterval(() => socket.write(pieces.shift() ?? ''), 1000);
  afterTest(() => {
    clearInterval(timer);
    socket.destroy();
  });
  return client;
}

test('slow requests are ended on every port, while a long upload and a waiting pull go on', async () => {
  const executor = `127.0.0.1:${await freePort()}`;
  const { url: adminUrl } = await cannedServer({ code: 200 });
  const apps = await Apps.start({ xxlJob: { adminUrl, accessToken: 'xxl-own-token', listen: executor } });
  const { url, service } = apps.world;
  const ports = [
    ['public', url, '/platforms/shop/orders'],
    ['admin', service.adminUrl, '/api/pause'],
    ['XXL-JOB', `http://${executor}`, '/run'],
  ];
  const slow = Object.entries({
    ...Object.fromEntries(
      ports.flatMap(([name, port, path]) => [
        [`${name}: silence`, slowClient(port, '', [])],
        [`${name}: headers`, slowClient(port, `POST ${path} HTTP/1.1\r\nx-slow: `)],
        [`${name}: body`, slowClient(port, head(path, OPERATOR))],
        [`${name}: bad path`, slowClient(port, head('/%zz'))],
      ]),
    ),
    'an upload with no token': slowClient(
      service.adminUrl,
      head(UPLOAD, '', 1e6),
      Array(60).fill('a'.repeat(5000)),
    ),
    'an upload that stalls': slowClient(service.adminUrl, head(UPLOAD, OPERATOR)),
  });
  const rows = Array.from({ length: 23 }, (_, row) => `R${row},1,成功,${'x'.repeat(3000)}\n`);
  const title = '商户订单号,金额,状态,other\n';
  const length = Buffer.byteLength(title + rows.join(''));
  const upload = slowClient(service.adminUrl, head(UPLOAD, OPERATOR, length) + title, rows);
  const pull = apps.pull({ wait: '60s' });

  await eventually(() => expect(upload.answer).toMatch(/^HTTP\/1.1 200/), 40_000);
  await eventually(
    () => expect(slow.filter(([, { socket }]) => !socket.closed).map(([name]) => name)).toEqual([]),
    10_000,
  );
  await apps.send('late');
  expect(await pull).toMatchObject([{ id: 'late' }]);
}, 90_000);
