// The description of a made-up vendor, for tests to vary.
import { parse } from 'yaml';
import { merged } from './world.ts';

export const ACME = parse(
  `
  type: custom
  secret: testkey
  fields: { userid: U1001 }
  sign: { field: sign, text: '{sorted}&key={secret}', digest: md5, case: upper }
  charge:
    path: /recharge
    encoding: form
    fields: { out_no: '{requestId}', mobile: '{account}', goods: '{product}' }
    answers:
      - { when: { code: 0 }, is: pending }
      - { when: { code: [1003, 1004] }, is: unavailable }
  query:
    path: /order
    encoding: form
    fields: { out_no: '{requestId}' }
    answers:
      - { when: { code: 0, data.state: 1 }, is: charged }
      - { when: { code: 0, data.state: 2 }, is: try-another }
      - { when: { code: 2001 }, is: not-found }
    costYuan: data.price
  notification: { requestId: out_no, reply: success }`,
  { schema: 'failsafe' },
);

export const acme = (change = {}) => merged(ACME, change);
export const asSupplier = (change) => ({ suppliers: { a: acme({ token: undefined, ...change }) } });
