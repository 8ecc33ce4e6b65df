import { describe, expect, test } from '@jest/globals';
import { normalisePhoneNumber } from '#src/domain/orders/account.js';
import { roundToFen } from '#src/lib/input/amounts.js';
import { identifier } from '#src/lib/input/fields.js';
import { parseJson } from '#src/lib/input/json.js';
import { maskAccount, Redactor } from '#src/lib/logging/redaction.js';
import { traceIdFrom } from '#src/lib/logging/trace.js';
import { timeBound } from '#src/lib/time/zoned-time.js';

describe('JSON', () => {
  test.each(['9007199254740992', '9007199254740993', '123456789012345678901234567890'])(
    'keeps the digits of %s',
    (digits) => {
      expect(identifier.parse(parseJson(digits))).toBe(digits);
    },
  );

  test.each(['1e21', '1.5', '-1', 'null', '" "', '"a\\u0000b"', '"\\ud800"', '["a"]'])(
    '%s is no identifier',
    (text) => {
      expect(identifier.safeParse(parseJson(text)).success).toBe(false);
    },
  );

  test('is refused past 16 levels, not counting brackets in strings', () => {
    expect(() => parseJson('['.repeat(60_000))).toThrow('nested deeper than 16');
    expect(parseJson(`{"a":"\\"${'['.repeat(100)}"}`).a).toHaveLength(101);
  });

  test('is refused with a key that is given twice', () => {
    expect(() => parseJson('{"account":"1","account":"2"}')).toThrow("Duplicate key 'account'");
  });
});

test.each([
  ['49.8', 4980],
  ['49.800', 4980],
  [1.005, 101],
  ['0.994', 99],
  ['-1', undefined],
  ['', undefined],
])('%j yuan is %j fen', (yuan, fen) => {
  expect(roundToFen(yuan)).toBe(fen);
});

test.each([
  '+86 138 0000 0000',
  ' 13800000000\t',
  '138-0000-0000',
  '008613800000000',
  '１３８００００００００',
  '\u202d13800000000\u202c',
  '13800000000\ufe0d',
  '138\u200b0000\u31640000',
])('%j is the phone number 13800000000', (typed) => expect(normalisePhoneNumber(typed)).toBe('13800000000'));

describe('a time', () => {
  test.each([
    ['2026-03-08', 'start', '2026-03-07T16:00:00.000Z'],
    ['2026-03-08', 'end', '2026-03-08T15:59:59.999Z'],
    ['2026-03-08 02:30:00', 'start', '2026-03-07T18:30:00.000Z'],
    ['2026-03-08 02:30:00', 'end', '2026-03-07T18:30:00.999Z'],
    ['2026-03-08T02:30:00.5Z', 'end', '2026-03-08T02:30:00.500Z'],
    ['2026-03-08T02:30:00-05:00', 'start', '2026-03-08T07:30:00.000Z'],
    [1_800_000_000_000, 'end', '2027-01-15T08:00:00.000Z'],
  ])('%j as the %s of a range in Shanghai is %s', (value, end, iso) => {
    expect(new Date(timeBound('Asia/Shanghai', end).parse(value)).toISOString()).toBe(iso);
  });

  test.each(['2026-02-30', '2026-01-01 25:00:00', '01/02/2026', 'yesterday', 20260101, 1_800_000_000])(
    '%j is refused, not guessed at',
    (value) => {
      expect(timeBound('Asia/Shanghai', 'start').safeParse(value).success).toBe(false);
    },
  );
});

describe('redaction', () => {
  const redactor = new Redactor(['s3 cr+et/"key']);

  test('finds a secret however it was encoded', () => {
    expect(redactor.redact('s3 cr+et/"key s3%20cr%2Bet%2F%22key s3+cr%2Bet%2F%22key s3 cr+et/\\"key')).toBe(
      '[secret] [secret] [secret] [secret]',
    );
  });

  test.each([
    'GET https://a.example/pay?user=7&appKey=§&n=1 failed',
    'redirect=https%3A%2F%2Fa.example%2F%3Faccess_token%3D§%26n%3D1',
    'url=https://a.example/?sign=§',
    'connect to redis://user:§@a.example:6379/0',
    'X-Api-Key: §\nAccept: */*',
    'Authorization: Bearer §',
    'sent Basic § twice',
    'Cookie: §',
    '{"app_secret":"§","n":1}',
    String.raw`{"body":"{\"password\":\"§\",\"n\":1}"}`,
    "{ apikey: '§', n: 1 }",
    "Map { 'x-auth-token' => '§' }",
    '[["x-api-key","§"]]',
    '<userpwd>§</userpwd><sign><![CDATA[§]]></sign>',
    '签名错误，密钥：§',
    'key=§, and § is not valid',
  ])('finds a secret that it was not given in %j', (text) => {
    expect(redactor.redact(text.replaceAll('§', 'Zq81-x_7Lm'))).toBe(text.replaceAll('§', '[secret]'));
  });

  test.each([
    'bad token: expired',
    'sign: 签名错误',
    'monkey=12345678 design=2 sign_type=MD5 {"token":null}',
    'Basic authentication failed at https://a.example:8443/a@b',
    'key=[secret]',
  ])('leaves %j as it is', (text) => expect(redactor.redact(text)).toBe(text));

  test('leaves no half of a secret or of an emoji where an excerpt is cut', () => {
    expect(redactor.excerpt(`${'x'.repeat(495)}s3 cr+et/"key`)).not.toContain('s3');
    expect(redactor.excerpt(`${'x'.repeat(499)}🙃`).isWellFormed()).toBe(true);
  });

  test.each([
    ['13812345678', '138****5678'],
    ['alice', 'a****'],
    ['ab', '****'],
  ])('masks %s as %s', (account, masked) => expect(maskAccount(account)).toBe(masked));
});

test.each([
  `00-${'0'.repeat(32)}-00f067aa0ba902b7-01`,
  `00-${'a'.repeat(32)}-${'0'.repeat(16)}-01`,
  'junk',
  undefined,
])('traceparent %j is replaced by a new trace', (header) =>
  expect(traceIdFrom(header)).toMatch(/^(?!0{32}|a{32})[\da-f]{32}$/),
);
