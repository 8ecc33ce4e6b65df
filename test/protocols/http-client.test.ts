import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { send } from '#src/adapters/http-client/outbound.js';
import { postWebhook } from '#src/adapters/http-client/webhook.js';
import { formatForm, parseForm } from '#src/lib/http/forms.js';
import { readParameters } from '#src/lib/http/inbound.js';
import { callOf, cannedServer } from '../support/canned-server.ts';

const GBK = Buffer.from('b3c9b9a6', 'hex');
const UTF_8 = Buffer.from('成功');

async function answerOf(body, headers, options = {}) {
  const { url } = await cannedServer(body, 200, headers);
  return send({ method: 'GET', url, ...options }, callOf());
}

test.each(['PUT', 'PATCH', 'DELETE'])('a %s is sent with its bytes, and recorded as text', async (method) => {
  const { url, requests } = await cannedServer('ok');
  const transcript = [];
  const response = await send({ method, url, body: new Uint8Array(UTF_8) }, { ...callOf(), transcript });
  expect(response).toMatchObject({ status: 'answered', text: 'ok' });
  expect(requests).toMatchObject([{ method, body: '成功' }]);
  expect(transcript).toEqual([{ request: `${method} ${url}\n\n成功`, answer: 'HTTP 200 ok' }]);
});

test.each([
  [{ url: 'no url' }, 'Invalid URL'],
  [{ url: 'ftp://127.0.0.1/' }, 'protocol'],
  [{ headers: { sign: 'a\r\nb' } }, 'invalid sign header'],
  [{ headers: { 'a b': 'c' } }, 'invalid header key'],
  [{ body: 7 }, 'body must be'],
  [{ method: 'A B' }, 'invalid request method'],
  [{ charset: 'gkb', body: GBK }, 'gkb is not a known character set'],
])('a request with %j is not sent', async (fault, message) => {
  const { url, requests } = await cannedServer('ok');
  for (const transcript of [undefined, []]) {
    expect(await send({ method: 'POST', url, ...fault }, { ...callOf(), transcript })).toEqual({
      status: 'not-sent',
      message: expect.stringContaining(message),
    });
  }
  expect(requests).toEqual([]);
});

test.each([
  ['text/html;charset=GBK', undefined, GBK],
  ['application/json; charset="gb2312"', undefined, GBK],
  ['text/plain', 'gbk', GBK],
  ['text/plain; charset=utf-8', 'gbk', UTF_8],
  ['text/plain; charset=ISO-8859-1', undefined, UTF_8],
  ['text/plain; charset=none', undefined, UTF_8],
])('an answer of type %s is read rightly when %s is expected', async (type, charset, body) => {
  expect(await answerOf(body, { 'content-type': type }, { charset })).toMatchObject({ text: '成功' });
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a %s answer is read, up to the limit of its whole size', async (encoding, compress) => {
  const headers = { 'content-encoding': encoding, 'content-type': 'text/plain; charset=gbk' };
  expect(await answerOf(compress(GBK), headers)).toMatchObject({ status: 'answered', text: '成功' });
  expect((await answerOf(compress('x'.repeat(65_536)), headers)).text).toHaveLength(65_536);
  expect(await answerOf(compress('x'.repeat(65_537)), headers)).toMatchObject({
    status: 'unknown',
    message: expect.stringContaining('longer than 65536 bytes'),
  });
  expect(await answerOf(compress(GBK).subarray(0, 5), headers)).toMatchObject({
    status: 'unknown',
    message: expect.stringContaining('cannot be read'),
  });
});

test.each([
  [200, { status: 'delivered' }],
  [404, { status: 'answered', httpStatus: 404 }],
])('a webhook answered %i with a big page goes by the status', async (httpStatus, expected) => {
  const { url } = await cannedServer('x'.repeat(100_000), httpStatus);
  expect(await postWebhook({ url, id: '1', body: '{}' }, callOf())).toMatchObject(expected);
});

test('a form is written and read in its character set', () => {
  const fields = { 名: '成功 a=b&c+%', empty: '' };
  expect(formatForm(fields, 'GBK')).toBe('%C3%FB=%B3%C9%B9%A6+a%3Db%26c%2B%25&empty=');
  expect(formatForm(fields)).toBe(String(new URLSearchParams(fields)));
  for (const charset of ['gbk', 'utf-8'])
    expect(parseForm(Buffer.from(formatForm(fields, charset)), charset)).toEqual(Object.entries(fields));
  // Some encoders leave a second byte alone if it is a letter, and some escape nothing.
  expect(parseForm(Buffer.concat([Buffer.from('a=%E9F&b='), GBK, Buffer.from('&c=1=%')]), 'gbk')).toEqual([
    ['a', '镕'],
    ['b', '成功'],
    ['c', '1=%'],
  ]);
});

test('parameters are read in the declared character set, or else in the given one', () => {
  const read = (type, body, charset?) =>
    readParameters({ headers: { 'content-type': type }, queryString: '', body: Buffer.from(body) }, charset);
  const json = Buffer.concat([Buffer.from(' {"a":"'), GBK, Buffer.from('"}')]);
  expect([
    read('application/x-www-form-urlencoded', 'a=%B3%C9%B9%A6', 'gbk'),
    read('application/x-www-form-urlencoded; charset=utf-8', 'a=%E6%88%90%E5%8A%9F', 'gbk'),
    read('text/plain; charset=GBK', json),
  ]).toEqual(Array(3).fill({ a: '成功' }));
  expect(() => read('text/plain; charset=GBK', [0x61, 0x3d, 0xb3])).toThrow('the body is not GBK');
});
