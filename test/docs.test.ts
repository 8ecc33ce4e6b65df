import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { parkOrders, QUICK_TO_PARK } from './support/admin.ts';
import { Apps } from './support/apps.ts';
import { callOf, cannedServer } from './support/canned-server.ts';
import { afterTest } from './support/cleanup.ts';
import { codeBlocks, pageText } from './support/pages.ts';
import { launch, ROOT } from './support/processes.ts';
import { eventually } from './support/waiting.ts';
import { ADMIN_TOKEN, orderNumber, World } from './support/world.ts';

async function worldWithExamples() {
  const world = await World.create(parse(codeBlocks('docs/extending.md', 'yaml')[0]));
  const files = ['docs/extending.md', 'docs/platforms/module.md', 'docs/conformance.md']
    .flatMap((page) => codeBlocks(page, 'js'))
    .map((code) => world.write(/^\/\/ (\S+)/.exec(code)[1], code));
  mkdirSync(join(world.folder, 'node_modules'));
  symlinkSync(ROOT, join(world.folder, 'node_modules/budan'));
  return { world, files };
}

/** The service that the example supplier calls. It drops the answer to each grant that it makes. */
async function membersService() {
  const grants = new Map();
  const server = createServer(async (request, response) => {
    if (request.method === 'GET')
      return response.writeHead(grants.has(request.url) ? 200 : 404).end('granted');
    const grant = await json(request);
    if (grant.account.endsWith('2')) return response.writeHead(422).end();
    grants.set(request.url, grant);
    response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { grants, url: `http://127.0.0.1:${server.address().port}` };
}

test('the example supplier and strategy work as the page says', async () => {
  const { world } = await worldWithExamples();
  const { grants, url } = await membersService();
  const node = await world.serveInProcessOfItsOwn({ env: { MEMBERS_URL: url, MEMBERS_KEY: 'members-key' } });
  await world.place(orderNumber(1));
  await world.place(orderNumber(2));

  await world.until('N1', {
    status: 'CHARGED_NOTIFIED',
    story: ['send unknown', 'query charged', 'callback delivered'],
  });
  await world.until('N2', { status: 'FAILED_NOTIFIED' });
  expect([...grants.values()]).toEqual([{ account: '13800000001', plan: 'vip', months: 1 }]);
  await eventually(() =>
    expect(node.output.stdout).toContain('"account":"138****0001","msg":"the buyer has been told"'),
  );
});

test('the example supplier passes the example of the conformance kit', async () => {
  const { world } = await worldWithExamples();
  const { ended } = launch(process.execPath, ['members.conformance.mjs'], { cwd: world.folder });
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test('the example platform takes an order, and the example description fills it once although every answer to a charge is lost', async () => {
  const charges = [];
  const acme = await cannedServer(({ url, body }) => {
    const id = new URLSearchParams(body).get('out_no');
    if (url === '/recharge') return charges.push(id) && '<html>504</html>';
    return charges.includes(id) ? { code: 0, data: { state: 1, price: '14.50' } } : { code: 2001 };
  });
  const mall = await cannedServer('');
  const { world } = await worldWithExamples();
  world.configure(parse(codeBlocks('docs/suppliers/custom.md', 'yaml')[0].replace(/https:\S+/, acme.url)));
  world.configure(parse(codeBlocks('docs/platforms/module.md', 'yaml')[0].replace(/https:[^']+/, mall.url)));
  world.configure({ suppliers: { members: undefined } });
  await world.serveInProcessOfItsOwn({ env: { ACME_SECRET: 'acme-secret', MALL_KEY: 'mall-key' } });

  const order = { method: 'POST', headers: { 'x-key': 'mall-key' }, body: 'no=M1&sku=vip&phone=13800000001' };
  expect(await (await fetch(`${world.url}/platforms/mall/order`, order)).json()).toEqual({
    result: 'processing',
  });
  await world.until('M1', { costFen: 1450, story: ['send unknown', 'query charged', 'callback delivered'] });
  expect([charges.length, mall.requests[0].body]).toEqual([1, '{"no":"M1","result":"succeeded"}']);
});

test('the examples fit the exported types, and a wrong answer does not', async () => {
  const { world, files } = await worldWithExamples();
  const wrong = world.write(
    'wrong.mjs',
    pageText('docs/extending.md')
      .match(/```js\n([^]*?)```/)[1]
      .replace(", reason: 'final'", ''),
  );
  const options = [
    '--noEmit',
    '--strict',
    '--checkJs',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--types',
    'node',
    '--typeRoots',
    `${ROOT}node_modules/@types`,
  ];
  const { stdout } = await launch(`${ROOT}node_modules/.bin/tsc`, [...options, ...files, wrong], {
    cwd: world.folder,
  }).ended;
  expect(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm)).toEqual(['wrong.mjs']);
});

test('the curl lines of the messages page send, pull and confirm', async () => {
  const apps = await Apps.start();
  const env = { BUDAN: apps.world.url, ERP_TOKEN: 'shop-app-token', CRM_TOKEN: 'crm-app-token' };
  const run = async (line, more = {}) =>
    (await launch('sh', ['-c', line], { env: { ...env, ...more } }).ended).stdout;
  const [send, pull, confirm] = codeBlocks('docs/messages.md', 'sh');
  await run(send);
  const pulled = await run(pull);
  expect(pulled).toContain('"payload":{"invoiceId": 9007199254740993}');
  await run(confirm, { RECEIPT: JSON.parse(pulled).messages[0].receipt });
  await apps.until({ app: 'crm' }, { state: 'confirmed' });
});

test('the curl lines of the console page list and resolve an order', async () => {
  const world = await World.start(QUICK_TO_PARK);
  await parkOrders(world, [1], 'supplier');
  const env = { ADMIN: world.service.adminUrl, TOKEN: ADMIN_TOKEN };
  const { stdout } = await launch('sh', ['-c', codeBlocks('docs/console.md', 'sh')[0]], { env }).ended;
  expect(stdout).toMatch(/^\[\{.*"outOrderId":"N1".*\]\{"dryRun":false,"done":1/);
  await world.expectCleanLedger({ succeeded: 1 });
});

test('the program on the client page runs, and ends on SIGTERM', async () => {
  const apps = await Apps.start();
  const env = { BUDAN_URL: apps.world.url, CRM_TOKEN: 'crm-app-token' };
  const app = launch(
    process.execPath,
    ['--input-type=module', '--eval', codeBlocks('docs/client.md', 'js')[0]],
    { env },
  );
  await apps.until({ states: ['confirmed'] }, { topic: 'sync-customer' }, { topic: 'call:bank:refund' });
  app.child.kill('SIGTERM');
  expect(await app.ended).toEqual({ code: 0, stdout: 'syncing customer 42, attempt 1\n', stderr: '' });
});

test('the supplier type of the contributing page compiles, and reads its answers', async () => {
  const world = await World.create();
  const source = codeBlocks('CONTRIBUTING.md', 'ts')[0].replace(
    /from '\./g,
    `from '${ROOT}dist/src/adapters/suppliers/.`,
  );
  symlinkSync(join(ROOT, 'node_modules'), join(world.folder, 'node_modules'));
  const options = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const compiling = launch(`${ROOT}node_modules/.bin/tsc`, [...options, world.write('acme.mts', source)], {
    cwd: world.folder,
  });
  expect(await compiling.ended).toMatchObject({ code: 0, stdout: '' });

  const { acme } = await import(join(world.folder, 'acme.mjs'));
  const { url } = await cannedServer(({ method }) => ({ state: method === 'POST' ? 'working' : 'done' }));
  const supplier = acme.connect(acme.settings.parse({ type: 'acme', baseUrl: url, token: 'acme-token' }));
  expect(await supplier.charge({ requestId: 'R1' }, callOf())).toEqual({ status: 'pending' });
  expect(await supplier.query({ requestId: 'R1' }, callOf())).toEqual({ status: 'charged' });
});

test('every file that the architecture page names exists', () => {
  const paths = [
    ...pageText('docs/architecture.md').matchAll(/`((?:src|jobs|strategies|scripts)\/[^`]*)`/g),
  ].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(20);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
