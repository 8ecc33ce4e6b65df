import { expect, test } from '@jest/globals';
import { Budan } from 'budan/client';

const PAY = { provider: 'bank', operation: 'pay' };
const NOWHERE = 'http://127.0.0.1:2';
const SECRET = 'pass word!"1';
const form = new FormData();
form.set('card', SECRET);

/** Its records cannot be stored, so each comes to `errors` as it would have left the process. */
function offlineClient() {
  const errors = [];
  const onError = (error) => errors.push(error);
  return {
    errors,
    crm: new Budan({ url: NOWHERE, token: 't', patienceMs: 1, runsRepushes: false, onError }),
  };
}

async function recordOf(fn, ...args) {
  const { crm, errors } = offlineClient();
  crm.wrap(PAY, fn)(...args);
  await crm.stop();
  return JSON.parse(errors.at(-1).record);
}

test.each([
  ['a field that toJSON omits', [{ card: SECRET, toJSON: () => ({}) }]],
  [
    'a getter',
    [
      Object.create({
        get card() {
          return SECRET;
        },
      }),
    ],
  ],
  ['a list of pairs', [{ headers: [['Card', SECRET]] }]],
  ['a URL', [new URL(`http://127.0.0.1/?${new URLSearchParams({ card: SECRET })}`)]],
  ['a form', [form]],
  ['a set', [new Set([{ card: SECRET }])]],
  ['a buffer by position', [0, Buffer.from(SECRET)]],
  [
    'a field after a huge argument',
    [
      Array(30_000)
        .fill(0)
        .map(() => ({})),
      0,
      { card: SECRET },
    ],
  ],
  ['a field of the error alone', [{ [SECRET]: SECRET }], { card: SECRET }],
])('a secret in %s leaves the process in no spelling', async (_, args, ...[errorFields]) => {
  const { crm, errors } = offlineClient();
  const error = new Error(
    [SECRET, encodeURIComponent(SECRET), new URLSearchParams({ x: SECRET }), JSON.stringify(SECRET)].join(),
  );
  await crm
    .wrap({ ...PAY, redact: ['card', 1] }, () => Promise.reject(Object.assign(error, errorFields)))(...args)
    .catch(() => undefined);
  await crm.stop();
  const { sealed, ...shown } = JSON.parse(errors.at(-1).record).payload;
  expect(JSON.parse(errors.at(-1).record).error).toBe('[redacted],[redacted],x=[redacted],"[redacted]"');
  expect(JSON.stringify([shown, errors.map(({ message }) => message)])).not.toContain('word');
  expect(sealed ?? shown.unsealed).toBeDefined();
});

test.each([
  [
    { Password: 'p', client_secret: 's', 'X-API-Key': 'k' },
    { Password: '*', client_secret: '*', 'X-API-Key': '*' },
  ],
  [
    { refreshToken: 't', payPwd: 'p', 卡密: 'c' },
    { refreshToken: '*', payPwd: '*', 卡密: '*' },
  ],
  [
    { headers: new Headers({ authorization: 'Bearer abcd' }), echo: 'abcd' },
    { headers: { authorization: '*' }, echo: '*' },
  ],
  ['http://ann:abcd@127.0.0.1/?id=7&access_token=ef%20gh', 'http://ann:*@127.0.0.1/?id=7&access_token=*'],
  [new URL('http://127.0.0.1/?token=abcd'), 'http://127.0.0.1/?token=*'],
  [{ body: JSON.stringify({ id: 7, password: SECRET, cvv: 123 }) }, { body: '{"id":7,"password":"*",*}' }],
])('with nothing listed, %j is shown as %j', async (argument, shown) => {
  const { payload } = await recordOf(() => 1, argument);
  expect(JSON.stringify(payload.arguments).replaceAll('[redacted]', '*')).toBe(JSON.stringify([shown]));
});

test('names that only resemble those of secrets are shown', async () => {
  const argument = { author: 'a', shipping: 'b', secretary: 'c', maxTokens: 5, passenger: 'd', key: 'e' };
  expect((await recordOf(() => 1, argument)).payload.arguments).toEqual([argument]);
});

test('an argument is masked by the name of its parameter, whatever comes before it', async () => {
  const fn = ({ a, b }, label = 'x, y)', /* (, */ apiKey, list = [1, 2]) =>
    [a, b, label, apiKey, list].length;
  expect((await recordOf(fn, {}, 'l', 'k', [])).payload.arguments).toEqual([{}, 'l', '[redacted]', []]);
});
