// Runs the conformance kit on the two adapters. It needs no test framework, and works inside any.
import { createHmac, hash } from 'node:crypto';
import { assertPlatformConforms, assertSupplierConforms, type SampleRequest } from 'budan/conformance';

const directory = import.meta.dirname;
const secrets = { key: 'made-up-key' };

const supplierChecks = await assertSupplierConforms({
  directory,
  settings: (baseUrl) => ({ type: 'module', path: './supplier.js', options: { baseUrl }, secrets }),
  answers: [
    { to: 'charge', answer: { body: { code: 'ok', order: { state: 'queued' } } }, is: 'pending' },
    { to: 'charge', answer: { body: { code: 'no_balance' } }, is: 'unavailable' },
    { to: 'query', answer: { body: { code: 'ok', order: { state: 'done' } } }, is: 'charged' },
    { to: 'query', answer: { body: { code: 'no_balance' } }, is: 'unknown' },
  ],
  notification(ref) {
    const body = JSON.stringify({ ref });
    const signature = createHmac('sha256', secrets.key).update(body).digest('hex');
    return { path: '/notify', headers: { 'x-signature': signature }, body };
  },
});

const signedForm = (path: string, form: string): SampleRequest => ({
  path,
  body: `${form}&sign=${hash('sha256', `${path}?${form}&key=${secrets.key}`)}`,
});

const platformChecks = await assertPlatformConforms({
  directory,
  settings: (callbackUrl) => ({ type: 'module', path: './platform.js', options: { callbackUrl }, secrets }),
  order: (no) => signedForm('/order', `no=${no}&player=P1&sku=coins`),
  query: (no) => signedForm('/query', `no=${no}`),
  cancel: (no) => signedForm('/cancel', `no=${no}`),
  refundsOn: ({ body }) => body.includes('FAILED'),
  answers: [{ answer: { body: 'OK' }, is: 'delivered' }],
});

console.log(`${supplierChecks.length + platformChecks.length} checks passed`);
