import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import iconv from 'iconv-lite';
import { formatForm } from '#src/lib/http/forms.js';
import { jdGeneralTradeSigning } from '#src/lib/http/vendor-signatures.js';
import { JD_SECRET } from '#src/sandbox/jd.js';
import { jdOrder, orderNumber, World } from '../support/world.ts';

const FORM = 'application/x-www-form-urlencoded';

function typed(submission, contentType) {
  return { ...submission, headers: { 'content-type': contentType } };
}

test('a form is taken whatever is wrong with its Content-Type', async () => {
  const world = await World.start();
  const { jd2 } = world.platforms;
  const types = [`${FORM}; text/html; charset=UTF-8`, `${FORM}, ${FORM}`, `${FORM};charset=`, 'form', ''];
  for (const [index, type] of types.entries()) {
    const { text } = await jd2.post(world.url, typed(jd2.submission(jdOrder(index)), type));
    expect(jd2.read(text)).toBe('processing');
  }
});

test('JSON is taken as text/plain', async () => {
  const world = await World.start();
  const { pdd } = world.platforms;
  const form = pdd.submission(orderNumber(1));
  const body = JSON.stringify(Object.fromEntries(new URLSearchParams(form.body)));
  expect((await pdd.post(world.url, typed({ ...form, body }, 'text/plain'))).text).toContain('ACCEPT');
});

test.each(['utf-8', 'gbk'])('a form in GBK may be signed over its text in %s', async (signedIn) => {
  const world = await World.start();
  const { jd2 } = world.platforms;
  const fields = { jdOrderNo: '1', wareNo: 'vip', produceAccount: '朱镕' };
  const sign = hash('md5', iconv.encode(jdGeneralTradeSigning(fields).text(JD_SECRET), signedIn));
  const post = async (change) => {
    const form = { path: '/beginDistill', body: formatForm({ ...fields, ...change, sign }, 'gbk') };
    return JSON.parse((await jd2.post(world.url, typed(form, `${FORM}; text/html; charset=GBK`))).text).code;
  };
  expect([await post({ produceAccount: '朱容' }), await post({})]).toEqual(['JDO_304', 'JDO_201']);
  await world.until('1', { status: 'CHARGED_NOTIFIED' });
  expect(world.ledger.charges).toMatchObject([{ account: '朱镕' }]);
});

test.each([
  ['jd', /^customerId=20001&data=.+&\[secret\]$/],
  ['jd2', /^jdOrderNo\d+.*produceAccount138\*{4}0001.*wareNovip\[secret\]$/],
])(
  'a wrong signature from %s is logged with the text that was signed, which the answer lacks',
  async (name, signedText) => {
    const world = await World.start();
    const jd = world.platforms[name];
    const form = jd.submission(jdOrder(1));
    const { text } = await jd.post(world.url, { ...form, body: form.body.replace(/\bsign=\w+/, 'sign=0') });
    expect(world.logs.at(-1)).toMatchObject({ signedText: expect.stringMatching(signedText) });
    expect(text).not.toMatch(/signedText|secret|vip/);
  },
);
