import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { platformSettings, platformTypeOf } from '#src/adapters/platforms/platform-types.js';
import { eventually } from '../support/waiting.ts';
import { World } from '../support/world.ts';

const MODULE = `export default { read() {}, answer() {}, notify: async () => ({ status: 'delivered' }) };`;

test('an imported order of a module that sets time limits is not sent', async () => {
  const world = await World.create();
  const plain = { type: 'module', path: world.write('mall.mjs', MODULE) };
  await world.configure({ platforms: { plain, timed: { ...plain, setsTimeLimits: true } } }).serve();
  const rows =
    'outOrderId,platform,status,product,account\nN1,timed,RECEIVED,vip,a1\nN2,plain,RECEIVED,vip,a2';
  await world.cliJson('orders', 'import', join(world.folder, world.write('old.csv', rows)));
  await world.until('N2', { status: 'CHARGED_NOTIFIED' });
  await world.until('N1', { parkedReasonCode: { code: 'time-limit-unknown' } });
  expect(world.ledger.charges).toMatchObject([{ account: 'a2' }]);
});

test('a module’s token belongs to its file name and its account, whatever its options and its folder', () => {
  const accountOf = (change) => {
    const settings = platformSettings.parse({
      type: 'module',
      path: './mall.mjs',
      renewsToken: 'true',
      ...change,
    });
    return platformTypeOf(settings).tokenSource(settings).account;
  };
  expect(accountOf({ path: '/v2/mall.mjs', options: { callbackUrl: 'new' } })).toBe(accountOf({}));
  const others = [{}, { account: 'shop-1' }, { account: 'shop-2' }, { path: './other.mjs' }];
  expect(new Set(others.map(accountOf)).size).toBe(others.length);
});

test.each([
  ['the log’s cut falls inside it', 'a-secret-that-is-rather-long', 1975],
  ['it holds what looks like a phone number', 'a-secret-13800001111-key', 0],
])('no part of a secret in a signed text is logged if %s', async (_, key, padding) => {
  const world = await World.create();
  const source = `export default ({ secrets }) => ({
    read: (request) => ({ type: 'reply', reply: { body: '' }, problem: 'bad', signedText: request.parameters().pad + secrets.key }),
    answer() {}, notify() {},
  });`;
  const mall = { type: 'module', path: world.write('mall.mjs', source), secrets: { key } };
  await world.configure({ platforms: { mall } }).serve();
  const pad = '.'.repeat(padding);
  await fetch(`${world.url}/platforms/mall/order`, { method: 'POST', body: `pad=${pad}` });
  await eventually(() =>
    expect(world.logs.find(({ cause }) => cause === 'bad').signedText).toBe(`${pad}[secret]`),
  );
});
