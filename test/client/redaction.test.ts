import { expect, test } from '@jest/globals';
import { Budan } from 'budan/client';

const PAY = { provider: 'bank', operation: 'pay' };
const NOWHERE = 'http://127.0.0.1:2';
const SECRET = 'pass word!"1';
const form = new FormData();
form.set('card', SECRET);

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
  const errors = [];
  const crm = new Budan({
    url: NOWHERE,
    token: 't',
    patienceMs: 1,
    runsRepushes: false,
    onError: (error) => errors.push(error),
  });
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
