import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { assertPlatformConforms, assertSupplierConforms } from '#src/app/conformance/index.js';
import { Sandbox } from '#src/sandbox/sandbox.js';
import { temporaryFolder } from '../support/cleanup.ts';
import { launch, ROOT } from '../support/processes.ts';

const { suppliers, platforms } = new Sandbox();
const pointedAt = (party) => (url) => JSON.parse(JSON.stringify(party.settings).replaceAll(party.url, url));

function moduleWith(source) {
  const directory = temporaryFolder();
  writeFileSync(
    join(directory, 'adapter.mjs'),
    `export default ({ options: { url }, send }) => (${source});`,
  );
  return { directory, settings: (url) => ({ type: 'module', path: './adapter.mjs', options: { url } }) };
}

test.concurrent.each(Object.keys(suppliers))('the built-in type of supplier %s conforms', async (name) => {
  const supplier = suppliers[name];
  const notification = (requestId) =>
    supplier.notification({ requestId, supplierOrderId: 'S1', account: '1', costFen: 1, outcome: 'charged' });
  expect(await assertSupplierConforms({ settings: pointedAt(supplier), notification })).toContain(
    'a notification that was changed on the way is refused',
  );
});

test.concurrent.each(['shop', 'pdd', 'jd2', 'dy'])(
  'the built-in type of platform %s conforms',
  async (name) => {
    const platform = platforms[name];
    const checks = await assertPlatformConforms({
      settings: pointedAt(platform),
      order: (outOrderId) => platform.submission({ outOrderId, product: 'vip', account: '13800000000' }),
      // A conflict is turned down in words that say so. Whether that refunds the first order is up to the platform.
      refundsOn: ({ status, body }) =>
        platform.verdictOf(status, body) === 'refused' && !body.includes('other content'),
    });
    expect(checks).toContain('a forged order is refused');
  },
);

test('the example adapters conform, through the package’s own export', async () => {
  const { ended } = launch(process.execPath, [`${ROOT}dist/examples/modules/conformance.js`]);
  expect(await ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+ checks passed/) });
});

test('a careless supplier is told each of its faults', async () => {
  const careless = moduleWith(`{
    async charge(request) {
      const post = () => fetch(url, { method: 'POST', body: request.account });
      const response = await post().catch(post);
      return response.ok ? { status: 'charged' } : { status: 'declined', reason: 'try-another' };
    },
    query(request) { return this.charge(request); },
    readNotification: (request) => ({ status: 'authentic', requestId: request.text() }),
  }`);
  const { message } = await assertSupplierConforms({
    ...careless,
    notification: (body) => ({ path: '/notify', body }),
  }).catch((error) => error);
  for (const fault of [
    'the charge carries the request id',
    'the query does not charge',
    'a dropped connection to a charge is unknown, after one request: 2 requests',
    'no answer to a charge is unknown, after one request: it went on past its deadline',
    'HTTP 500 to a query is unknown, after one request: it was read as try-another',
    'an empty 200 to a charge is unknown, after one request: it was read as charged',
    'a notification that was changed on the way is refused',
  ])
    expect(message).toContain(`- ${fault}`);
});

test('a careless platform is told each of its faults', async () => {
  const careless = moduleWith(`{
    read: (request) => ({ type: 'order', outOrderId: String(JSON.parse(request.text()).no), product: 'a', account: 'b' }),
    answer: ({ state }) => ({ body: state === 'processing' || state === 'succeeded' ? 'OK' : 'FAIL' }),
    notify: (_, call) => send({ method: 'POST', url }, call).then(() => ({ status: 'delivered' })),
  }`);
  const { message } = await assertPlatformConforms({
    ...careless,
    order: (no) => ({ path: '/order', body: `{"no":${no}}` }),
    refundsOn: ({ body }) => body === 'FAIL',
  }).catch((error) => error);
  for (const fault of [
    'HTTP 500 to a callback is not delivered',
    'an authentic order is taken, with every digit of its number',
    'a forged order is refused',
    'the reply to the order refunds nothing if the outcome is send-again',
  ])
    expect(message).toContain(`- ${fault}`);
});

test('an adapter that would call somebody else is not run', async () => {
  const settings = () => ({ ...suppliers.own.settings, baseUrl: 'http://127.0.0.1:1' });
  await expect(assertSupplierConforms({ settings })).rejects.toThrow('must use the URL');
  const deaf = moduleWith(`{ charge: async () => ({ status: 'unknown' }) }`);
  await expect(assertSupplierConforms(deaf)).rejects.toThrow('sent nothing to the URL');
});

test('the kit holds a platform to the cards in its replies', async () => {
  const { jd2 } = platforms;
  const order = (account) => (outOrderId) => jd2.submission({ outOrderId, product: 'vip', account });
  const subject = {
    settings: pointedAt(jd2),
    order: order('13800000000'),
    query: (outOrderId) => jd2.query(outOrderId),
    refundsOn: ({ body }) => jd2.read(body) === 'failed',
    cards: { order: order(undefined), secretsIn: ({ body }) => jd2.secretsIn(body) ?? [] },
  };
  expect(await assertPlatformConforms(subject)).toContain(
    'the reply to the query has the cards if the outcome does',
  );
  const settings = (url) => ({ ...subject.settings(url), aesKey: undefined });
  await expect(assertPlatformConforms({ ...subject, settings })).rejects.toThrow('does not set takesCards');
});
