import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { parseConfig } from '#src/app/config/load.js';
import { secretsOf } from '#src/app/config/secrets.js';
import { ACME, acme, asSupplier } from '../support/acme.ts';
import { offlineConfig, offlineRules } from '../support/configs.ts';

describe('at start', () => {
  const [CHARGED] = ACME.query.answers;
  const queryRule = (when, is = 'try-another', charged = CHARGED) => ({
    query: { answers: [charged, { when, is }] },
  });
  const chargeRules = (...rules) => ({ charge: { answers: rules.map(([when, is]) => ({ when, is })) } });
  const FAILED = [{ code: '0', state: 'FAILED' }, 'try-another'];
  const TWO_READINGS = 'list each value under one reading';
  const COULD_BE_AN_ERROR = 'query.answers: rule 2 could read an error of the query as';

  test.each([
    [queryRule({}), 'must name a field'],
    [queryRule({ code: '1003' }), COULD_BE_AN_ERROR],
    [queryRule({ code: '0' }, 'final'), COULD_BE_AN_ERROR],
    [queryRule({ 'data.state': '2' }), COULD_BE_AN_ERROR],
    [queryRule({ code: ['0', '5'], 'data.state': '2' }), COULD_BE_AN_ERROR],
    [queryRule({ code: '0', 'data.state': ['1', '2'] }), COULD_BE_AN_ERROR],
    [queryRule({ code: '0', msg: { contains: '失败' } }), COULD_BE_AN_ERROR],
    [queryRule({ 'http.status': '404' }), COULD_BE_AN_ERROR],
    [queryRule({ code: '1' }, 'final', { when: { code: '0' }, is: 'charged' }), COULD_BE_AN_ERROR],
    [queryRule({ code: '1003' }, 'unavailable'), 'query.answers.1.is must be one of'],
    [
      { charge: { answers: [{ when: { 'http.status': '502' }, is: 'try-another' }] } },
      'reads a server error',
    ],
    [{ charge: { answers: [{ when: { code: '1' }, is: 'not-found' }] } }, 'is must be one of'],
    [
      queryRule({ a: 'OK', b: 'FAIL' }, 'final', { when: { a: 'OK', b: 'OK', state: '1' }, is: 'charged' }),
      COULD_BE_AN_ERROR,
    ],
    [{ charge: { answers: [{ when: { 'http.status': '200' }, is: 'charged' }] } }, "a firewall's page"],
    [
      { charge: { answers: [{ when: { 'http.status': ['202', '402'] }, is: 'final' }] } },
      "a firewall's page",
    ],
    [{ query: { answers: [{ when: { code: '0' }, is: 'pending' }, CHARGED] } }, 'rule 2 is never used'],
    [
      queryRule({ msg: '订单不存在' }, 'not-found', { when: { msg: { contains: '存在' } }, is: 'charged' }),
      'rule 2 is never used',
    ],
    [chargeRules([{ 'http.status': '200', code: '0' }, 'charged'], FAILED), 'rule 2 is never used'],
    [chargeRules([{ code: ['1', '5'] }, 'try-another'], [{ code: ['5', '6'] }, 'unknown']), TWO_READINGS],
    [chargeRules([{ code: '0' }, 'charged'], [{ code: ['0', '1'], state: 'F' }, 'final']), TWO_READINGS],
    [
      chargeRules([{ code: '0' }, 'charged'], [{ 'http.status': ['200', '400'], code: '0' }, 'final']),
      TWO_READINGS,
    ],
    [
      chargeRules([{ msg: { contains: '成功' } }, 'charged'], [{ msg: ['不成功', '失败'] }, 'final']),
      TWO_READINGS,
    ],
    [chargeRules([{ 'http.status': '302', code: '1' }, 'try-another']), 'reads a redirect'],
    [chargeRules([{ 'http.status': '303' }, 'charged']), 'reads a redirect'],
    [queryRule({ 'http.status': '302' }, 'not-found'), 'reads a redirect'],
    [chargeRules([{ 'http.status': '499', code: '1' }, 'final']), 'a time-out'],
    [chargeRules([{ 'http.status': ['402', '409'] }, 'try-another']), 'reads any 409'],
    [chargeRules([{ 'http.status': '429' }, 'rate-limited']), 'reads any 429'],
    [{ charge: { cards: { list: 'data', secret: 'pin' } } }, 'query.cards is required'],
    [{ dataFields: { GAME_ZONE: 'zone' } }, 'dataFields.GAME_ZONE must be ignore, or'],
    [{ sign: { text: '{md5(body)}{secret}' } }, 'sign.text has {md5(body)}'],
    [{ sign: { text: 'md5({body}){secret}' } }, 'a digest of the body is {bodyMd5}'],
    [{ charge: { fields: { mobile: '{ account }' } } }, 'charge has { account }'],
    [{ sign: { text: '{sorted}\\n{secret}' } }, 'put the text in double quotes'],
    [{ sign: { text: '{uri}{secret}' } }, '{method}, {path}'],
    [{ charge: { fields: { mobile: '{phone}' } } }, 'it has {requestId}, {account}'],
    [{ notification: { sign: { text: '{account}{secret}' } } }, 'cannot know in a notification'],
    [{ notification: { sign: { text: '{nonce}{secret}' } } }, 'cannot know in a notification'],
    [{ notification: { sign: { text: '{path}{secret}' } } }, 'notification.path is required'],
    [{ notification: { sign: { text: '{bodyMd5}{secret}' } } }, 'cannot name {bodyMd5}'],
    [{ query: undefined }, 'query is required'],
    [{ charge: { fields: { mobile: '{acount}' } } }, 'charge names {acount}'],
    [{ charge: { fields: { biz: '{"to":"{account}"}' } } }, 'write JSON as nested fields'],
    [{ charge: { numbers: 'count' } }, 'numbers names count'],
    [{ query: { fields: { out_no: '{outOrderId}' } } }, 'query must send {requestId}'],
    [{ sign: { text: '{mobile}{secret}' } }, 'query signs {mobile}'],
    [{ sign: { text: '{sorted}' } }, 'names no secret'],
    [{ sign: { header: 'X-Sign' } }, 'either field or header'],
    [{ secret: undefined }, 'secret, which is not set'],
    [{ sign: undefined }, 'notification.sign is required'],
    [
      { balance: { path: '/b', encoding: 'form', fields: { a: '{account}' }, balanceFen: 'b' } },
      'balance names {account}',
    ],
  ])('%j is refused', (change, message) => {
    expect(() => offlineConfig(asSupplier(change))).toThrow(message);
  });

  test.each([
    chargeRules(FAILED, [{ 'http.status': '200', code: '0' }, 'charged']),
    chargeRules([{ code: ['1', '2'] }, 'final'], [{ code: ['2', '3'] }, 'final']),
    chargeRules([{ code: '0' }, 'pending'], [{ 'http.status': '400', code: '0' }, 'final']),
    chargeRules(
      [{ 'http.status': '429', code: '7' }, 'rate-limited'],
      [{ 'http.status': '429' }, 'slow-down'],
    ),
    chargeRules(
      [{ 'http.status': '409', code: '7' }, 'final'],
      [{ 'http.status': ['303', '409'] }, 'pending'],
    ),
  ])('%j is taken', (change) => {
    expect(offlineConfig(asSupplier(change)).suppliers.get('a').charge.answers).toHaveLength(2);
  });

  test('a template that YAML took for a map asks for quotes', () => {
    const source = stringify({ suppliers: { a: acme({ baseUrl: 'http://127.0.0.1:1' }) } });
    expect(() => parseConfig(source.replace('"{account}"', '{account}'), '/', {})).toThrow(
      'suppliers.a.charge.fields.mobile must be in quotes',
    );
  });

  test.each(['text: {a}{b}', 'text: {a}&key={b}', 'sign: { text: {a}{b} }'])(
    '%s asks for quotes',
    (source) => {
      expect(() => parseConfig(source, '/', {})).toThrow('needs quotes');
    },
  );

  test('a vendor whose state is its only field is taken once its errors are said to have other statuses', () => {
    const charged = { when: { 'http.status': '200', state: 'DONE' }, is: 'charged' };
    const settings = asSupplier(queryRule({ 'http.status': '200', state: 'FAILED' }, 'try-another', charged));
    expect(offlineConfig(settings).suppliers.get('a').query.answers).toHaveLength(2);
  });

  test('a supplier that is not told the quantity is offered none above 1', () => {
    const order = { product: 'vip', quantity: 2, terms: { routes: [] } };
    const suppliersFor = (change) =>
      offlineRules(asSupplier(change))
        .routesOf(order)
        .map(({ supplier }) => supplier);
    expect([suppliersFor({}), suppliersFor({ charge: { fields: { count: '{quantity}' } } })]).toEqual([
      ['b'],
      ['a', 'b'],
    ]);
  });

  test('another merchant number is another account, and another secret is not', () => {
    const identityOf = (change) => offlineRules(asSupplier(change)).suppliers.get('a').identity;
    expect(identityOf({ fields: { userid: 'U2' } })).not.toBe(identityOf({}));
    expect(
      identityOf({ secret: 'newer', fields: { app_secret: 'k', notify: 'https://shop.example/n' } }),
    ).toBe(identityOf({}));
  });

  test.each([
    ['an appKey', false, (value) => ({ fields: { appKey: value } })],
    [
      'an appKey among the secrets',
      false,
      (appKey) => ({ secrets: { appKey }, fields: { app: '{appKey}' } }),
    ],
    ['a call’s own field', false, (value) => ({ query: { fields: { head: { shop: value } } } })],
    ['a path', false, (value) => ({ charge: { path: `/shops/${value}/recharge` } })],
    ['a token in a path', false, (value) => ({ charge: { path: `/recharge?token=${value}` } })],
    ['an address', false, (value) => ({ fields: { tenant: `https://${value}.example` } })],
    ...['auth_id', 'authAccount', 'secretId', 'keyId', 'merchantKey', 'X-Ca-Key', 'X-Api-Key'].map((name) => [
      name,
      false,
      (value) => ({ headers: { [name]: value } }),
    ]),
    ['a password in a path', true, (value) => ({ charge: { path: `/recharge?pwd=${value}` } })],
    ['a nested secret', true, (value) => ({ charge: { fields: { head: { secretKey: value } } } })],
    ['a key that is the secret', true, (secret) => ({ secret, headers: { 'X-Api-Key': '{secret}' } })],
  ])('if %s changes, that it is the same account is %j', (_, isSame, change) => {
    const [before, after] = ['one', 'two'].map(
      (value) => offlineRules(asSupplier(change(value))).suppliers.get('a').identity,
    );
    expect(before === after).toBe(isSame);
  });

  test('its secrets are masked, also one that was written as a field at any depth, as a header or in a path', () => {
    const change = {
      secret: ['newer', 'older'],
      secrets: { salt: 'pepper' },
      fields: { head: [{ apiKey: 'nested' }], auth: { value: 'grouped' } },
      query: { path: '/order?token=inpath', headers: { 'X-Api-Key': 'plain' } },
    };
    expect(secretsOf(offlineConfig(asSupplier(change)))).toEqual(
      expect.arrayContaining(['newer', 'older', 'pepper', 'plain', 'nested', 'grouped', 'inpath']),
    );
  });
});
