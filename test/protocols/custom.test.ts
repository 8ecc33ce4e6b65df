import { createHmac, hash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { ACME, acme } from '../support/acme.ts';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { ask, connect, notify, REQUEST } from '../support/suppliers.ts';

const SORTED = 'goods=P50&mobile=13800000000&out_no=ORDER0001&userid=U1001';

const md5 = (text) => hash('md5', text);
const hmac = (text, output = 'hex') => createHmac('sha256', 'testkey').update(text).digest(output);
const formOf = ({ body }) => Object.fromEntries(new URLSearchParams(body));
const sent = async (change) => (await ask(acme(change), 'charge', '')).requests[0];

describe('a request', () => {
  test('has the shared fields, its own, and their signature', async () => {
    expect(formOf(await sent())).toEqual({
      ...Object.fromEntries(new URLSearchParams(SORTED)),
      sign: md5(`${SORTED}&key=testkey`).toUpperCase(),
    });
  });

  test.each([
    [
      { text: '{secret}{sorted}{secret}', pair: '{name}{value}', join: '' },
      md5('testkeygoodsP50mobile13800000000out_noORDER0001useridU1001testkey'),
    ],
    [{ text: '{userid}|{out_no}|{secret}', digest: 'sha1' }, hash('sha1', 'U1001|ORDER0001|testkey')],
    [{ text: '{sorted}', digest: 'hmac-sha256', output: 'base64' }, hmac(SORTED, 'base64')],
    [{ text: '{sorted}{secret}', except: ['goods', 'mobile'] }, md5('out_no=ORDER0001&userid=U1001testkey')],
    [
      { text: '{sortedJson}{secret}' },
      md5('{"goods":"P50","mobile":"13800000000","out_no":"ORDER0001","userid":"U1001"}testkey'),
    ],
  ])('is signed by %j', async (sign, expected) => {
    expect(formOf(await sent({ sign: { case: 'lower', ...sign } })).sign).toBe(expected);
  });

  test('leaves an empty field out of its signature, unless told to keep it', async () => {
    const sign = { text: '{sorted}{secret}', case: 'lower', pair: '{name}={encodedValue}' };
    const change = { fields: { zone: '{data.zone?}', userid: 'U 1' }, sign };
    const sorted = SORTED.replace('U1001', 'U+1');
    expect(formOf(await sent(change)).sign).toBe(md5(`${sorted}testkey`));
    expect(formOf(await sent({ ...change, sign: { ...sign, keepEmpty: 'true' } })).sign).toBe(
      md5(`${sorted}&zone=testkey`),
    );
  });

  test('in JSON may nest, hold numbers, and be signed in a header with one time and nonce throughout', async () => {
    const { method, headers, body } = await sent({
      headers: { 'X-Time': '{timestampMs}', 'X-Nonce': '{nonce}' },
      sign: {
        field: undefined,
        header: 'X-Sign',
        text: '{timestampMs}\n{header.X-Nonce}\n{body}',
        digest: 'hmac-sha256',
        case: 'lower',
      },
      charge: {
        encoding: 'json',
        method: 'PUT',
        fields: { items: [{ count: '{quantity}' }], nonce: '{nonce}' },
        numbers: 'items.count',
      },
    });
    expect([method, JSON.parse(body)]).toMatchObject([
      'PUT',
      { items: [{ count: 1 }], nonce: headers['x-nonce'] },
    ]);
    expect(headers['x-sign']).toBe(hmac(`${headers['x-time']}\n${headers['x-nonce']}\n${body}`));
  });

  test('may sign its method, its path and a digest of its body', async () => {
    const sign = {
      field: undefined,
      header: 'X-Sign',
      text: '{method}\n{path}\n{bodyMd5}',
      digest: 'hmac-sha256',
      case: 'lower',
    };
    const { url, requests } = await cannedServer('');
    const supplier = connect(acme({ sign, query: { encoding: 'query' } }), `${url}/v1`);
    await supplier.charge(REQUEST, callOf());
    await supplier.query(REQUEST, callOf());
    expect(requests.map(({ headers }) => headers['x-sign'])).toEqual([
      hmac(`POST\n/v1/recharge\n${md5(requests[0].body)}`),
      hmac(`GET\n/v1/order\n${md5('')}`),
    ]);
  });

  test('may say what the order can cost at most', async () => {
    const change = { charge: { fields: { max: '{maxCostYuan}' } } };
    const limited = await sent({ ...change, order: { maxCostFen: 4980 } });
    expect([formOf(limited).max, formOf(await sent(change)).max]).toEqual(['49.80', '']);
  });

  test('takes the order’s data under the names of dataFields, in the charge and the query', async () => {
    const settings = acme({
      dataFields: { GAME_ZONE: 'zone', remark: 'ignore' },
      fields: { area: '{data.zone}', role: '{data.role.id?}' },
      order: { data: { GAME_ZONE: 7, role: { id: 3 }, remark: 'soon', note: '' } },
    });
    for (const method of ['charge', 'query'])
      expect(formOf((await ask(settings, method, '')).requests[0])).toMatchObject({ area: '7', role: '3' });
  });

  test.each([
    ['a query', 'query', ACME, {}],
    ['an order for cards', 'charge', ACME, { wantsCards: true }],
    ['juhe', 'charge', { type: 'juhe', openId: 'id', key: 'key' }, {}],
    ['jisuapi', 'charge', { type: 'jisuapi', appKey: 'id', appSecret: 'key' }, {}],
  ])('of %s needs no place for the order’s data', async (_, method, settings, order) => {
    const { requests } = await ask({ ...settings, order: { ...order, data: { zone: 7 } } }, method, '');
    expect(requests).toHaveLength(1);
  });

  test('in GBK is encoded and signed in it, and its answer is read in it', async () => {
    const answer = iconv.encode('{"code":1003,"msg":"余额不足"}', 'gbk');
    const settings = acme({ charset: 'gbk', charge: { message: 'msg' }, order: { account: '玩家' } });
    const { message, requests } = await ask(settings, 'charge', answer);
    const signature = md5(iconv.encode(`${SORTED.replace('13800000000', '玩家')}&key=testkey`, 'gbk'));
    expect(requests[0].body).toBe(
      `userid=U1001&out_no=ORDER0001&mobile=%CD%E6%BC%D2&goods=P50&sign=${signature.toUpperCase()}`,
    );
    expect(message).toBe('余额不足');
  });

  test('carries any account as it is, in a path, a query, a form and JSON', async () => {
    const { url, requests } = await cannedServer('');
    const piece = fc.constantFrom(
      '{secret}',
      '${x}',
      '$&',
      '&sign=',
      '"',
      '\\',
      '/',
      '?',
      '#',
      '%41',
      '+',
      ' ',
      '张',
      '😀',
      'a',
    );
    const accounts = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
    const readers = {
      query: ({ url }) => new URL(url, 'http://x').searchParams.get('mobile'),
      form: (request) => formOf(request).mobile,
      json: ({ body }) => JSON.parse(body).mobile,
    };
    const property = fc.asyncProperty(
      accounts,
      fc.constantFrom(...Object.keys(readers)),
      async (account, encoding) => {
        const supplier = connect(acme({ charge: { encoding, path: '/top/{account}' } }), url);
        await supplier.charge({ ...REQUEST, account }, callOf());
        const [request] = requests.splice(0);
        const inPath = decodeURIComponent(request.url.split('?')[0].split('/')[2]);
        expect([readers[encoding](request), inPath]).toEqual([account, account]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test.each([
    ['the order has no data.zone', { charge: { fields: { zone: '{data.zone}' } } }],
    ['the supplier has no field for data.zone; map it under dataFields', { order: { data: { zone: 7 } } }],
    [
      'the supplier has no field for data.zone; map it under dataFields',
      { query: { fields: { zone: '{data.zone}' } }, order: { data: { zone: 0 } } },
    ],
    ['goods must be a number', { charge: { encoding: 'json', numbers: 'goods' } }],
    ['account cannot be written in gbk', { charset: 'gbk', order: { account: 'a😀' } }],
    ['account cannot stand in a path', { charge: { path: '/{account}/top' }, order: { account: '..' } }],
    [
      'the header X-Account must be printable ASCII',
      { headers: { 'X-Account': '{account}' }, order: { account: '张' } },
    ],
  ])('is not sent if %s, and the order moves on', async (cause, change) => {
    expect(await ask(acme(change), 'charge', '')).toEqual({
      reading: 'try-another',
      message: `not sent: ${cause}`,
      summary: `not sent: ${cause}`,
      requests: [],
    });
  });
});

describe('an answer', () => {
  test.each([
    ['charge', { code: 0 }, 200, 'pending'],
    ['charge', { code: '1004' }, 200, 'unavailable'],
    ['charge', { code: 1004 }, 500, 'unknown'],
    ['charge', { code: 1004 }, 403, 'unknown'],
    ['charge', { code: 1005 }, 200, 'unknown'],
    ['charge', { code: null }, 200, 'unknown'],
    ['charge', { code: [0] }, 200, 'unknown'],
    ['charge', '<html>', 200, 'unknown'],
    ['query', { code: '0', data: { state: 1 } }, 200, 'charged'],
    ['query', { code: 0, data: '{"state":"2"}' }, 200, 'try-another'],
    ['query', { code: 1, data: { state: 2 } }, 200, 'unknown'],
    ['query', { code: 0, data: null }, 200, 'unknown'],
    ['query', { code: 2001 }, 200, 'not-found'],
  ])('to a %s of %j with HTTP %d is %s', async (method, body, status, reading) => {
    expect(await ask(ACME, method, body, status)).toMatchObject({ reading });
  });

  test('is read by the first rule that holds, which may look at the status and for words', async () => {
    const answers = [
      { when: { 'http.status': '402' }, is: 'unavailable' },
      { when: { msg: { contains: ['停机', '空号'] } }, is: 'final' },
      { when: { 'http.body': 'OK' }, is: 'pending' },
      { when: { code: '9' }, is: 'try-another' },
    ];
    const read = async (...answer) => (await ask(acme({ charge: { answers } }), 'charge', ...answer)).reading;
    expect([
      await read('', 402),
      await read({ code: 9, msg: '该号码是空号' }),
      await read('OK\r\n'),
      await read({ code: 9 }),
    ]).toEqual(['unavailable', 'final', 'pending', 'try-another']);
  });

  test.each([
    [
      'xml',
      '<?xml version="1.0"?>\n<r code="0"><data><state> 1 </state><price><![CDATA[49.505]]></price></data></r>',
    ],
    ['form', `code=0&data=${encodeURIComponent('{"state":1,"price":49.505}')}`],
  ])('may be %s', async (format, body) => {
    expect(await ask(acme({ format }), 'query', body)).toMatchObject({ reading: 'charged', costFen: 4951 });
  });

  test('in XML that breaks off is unknown', async () => {
    const body = '<r><code>0</code><data><state>2</state></data>';
    expect(await ask(acme({ format: 'xml' }), 'query', body)).toMatchObject({ reading: 'unknown' });
  });

  test('that names another request is unknown', async () => {
    const settings = acme({ query: { requestId: 'data.no', supplierOrderId: 'data.id' } });
    const answer = (no) => `{"code":0,"data":{"state":2,"no":"${no}","id":9007199254740993}}`;
    expect(await ask(settings, 'query', answer('ORDER0002'))).toMatchObject({ reading: 'unknown' });
    expect(await ask(settings, 'query', answer('ORDER0001'))).toMatchObject({
      reading: 'try-another',
      supplierOrderId: '9007199254740993',
    });
  });

  test.each([
    [
      'json',
      '{"code":0,"data":{"state":1,"card":[{"no":12345678901234567000,"pin":"007","until":"2030/1/2"}]}}',
    ],
    [
      'xml',
      '<r code="0"><data state="1"><card no="12345678901234567000" pin="007" until="20300102"/></data></r>',
    ],
  ])('in %s may hold cards', async (format, body) => {
    const cards = { list: 'data.card', number: 'no', secret: 'pin', expiresAt: 'until' };
    expect((await ask(acme({ format, query: { cards } }), 'query', body)).cards).toEqual([
      { number: '12345678901234567000', secret: '007', expiresAt: '2030-01-02' },
    ]);
  });

  test.each([
    [{}, undefined],
    [{ no: '', pin: null }, undefined],
    [{ pin: ' ' }, undefined],
    [{ no: '1' }, true],
  ])('with %j in the place of a card gives none', async (fields, hasCards) => {
    const settings = acme({ query: { cards: { list: 'data', number: 'no', secret: 'pin' } } });
    const answer = await ask(settings, 'query', { code: 0, data: { state: 1, ...fields } });
    expect([answer.reading, answer.cards, answer.hasCards]).toEqual(['charged', undefined, hasCards]);
  });

  test('that no rule matches says so', async () => {
    expect(await ask(ACME, 'charge', { code: 7, msg: 'x' })).toMatchObject({
      message: 'no rule matched HTTP 200 {"code":7,"msg":"x"}',
      summary: 'no rule matched code=7',
    });
  });

  test('gives the balance only if its condition holds', async () => {
    const balance = { path: '/money', encoding: 'query', when: { code: '0' }, balanceYuan: 'money' };
    const read = async (body) => connect(acme({ balance }), (await cannedServer(body)).url).balance(callOf());
    expect(await read({ code: 0, money: '-12.30' })).toBe(-1230);
    await expect(read({ code: 7, money: 0 })).rejects.toThrow('"code":7');
    await expect(read({ code: 0, cash: 1 })).rejects.toThrow('there is no amount at money');
  });
});

describe('a notification', () => {
  const signedForm = (text, secret = 'testkey') => `${text}&sign=${md5(`${text}&key=${secret}`)}`;

  test('is checked by the same rule, with any of the secrets', async () => {
    const settings = acme({ secret: ['newer', 'testkey'] });
    for (const secret of settings.secret)
      expect(await notify(settings, signedForm('out_no=R1&state=1', secret))).toMatchObject({
        body: 'success',
        taken: [{ requestId: 'R1' }],
      });
    expect(await notify(settings, signedForm('out_no=R1', 'other'))).toMatchObject({
      status: 401,
      signedText: 'out_no=R1&key=[secret]',
      taken: [],
    });
  });

  test('cannot bring its own secret', async () => {
    const settings = acme({
      secrets: { salt: 'pepper' },
      notification: { sign: { text: '{out_no}{salt}{secret}' } },
    });
    expect(await notify(settings, `out_no=R1&salt=x&secret=y&sign=${md5('R1xy')}`)).toMatchObject({
      status: 401,
    });
    expect(await notify(settings, `out_no=R1&sign=${md5('R1peppertestkey')}`)).toMatchObject({ status: 200 });
  });

  test('finds its time in the header that carries ours, and may say what happened', async () => {
    const settings = acme({
      headers: { 'X-Time': '{timestamp}' },
      sign: { field: undefined, header: 'X-Sign', text: '{timestamp}.{body}', digest: 'hmac-sha256' },
      notification: { requestId: 'order.no', answers: [{ when: { 'order.state': '2' }, is: 'try-another' }] },
    });
    const body = '{ "order": { "no": "R1", "state": 2 } }';
    expect(await notify(settings, body, { 'x-time': '17', 'x-sign': hmac(`17.${body}`) })).toMatchObject({
      taken: [{ requestId: 'R1', claim: 'declined' }],
    });
  });

  test('signs our number, a time and any field from where they came', async () => {
    const text = '{requestId}{timestamp}{field.account}{secret}';
    const settings = acme({ fields: { ts: '{timestamp}' }, notification: { sign: { text } } });
    const post = (id) => notify(settings, `out_no=${id}&ts=17&account=A&sign=${md5('R117Atestkey')}`);
    expect([(await post('R1')).status, (await post('R2')).status]).toEqual([200, 401]);
  });

  test('may sign its method, its path and a digest of its body', async () => {
    const sign = { header: 'X-Sign', text: '{method} {path} {bodySha256}', digest: 'hmac-sha256' };
    const headers = { 'x-sign': hmac(`POST /n ${hash('sha256', 'out_no=R1')}`) };
    expect(await notify(acme({ notification: { sign, path: '/n' } }), 'out_no=R1', headers)).toMatchObject({
      status: 200,
    });
  });

  test('of a supplier of cards is not quoted', async () => {
    const settings = acme({ query: { cards: { list: 'data', secret: 'pin' } } });
    expect(await notify(settings, 'out_no=R1&gift=CODE')).toMatchObject({
      status: 401,
      signedText: undefined,
    });
  });

  test.each([
    ['{ "ret": 0 }', 'application/json'],
    ['[OK]', 'text/plain'],
    ['0', 'text/plain'],
  ])('is answered %s as %s', async (reply, type) => {
    expect(await notify(acme({ notification: { reply } }), signedForm('out_no=R1'))).toMatchObject({
      headers: { 'content-type': `${type}; charset=utf-8` },
      body: reply,
    });
  });

  test('may be XML', async () => {
    const body = `<xml><out_no>R1</out_no><sign>${md5('out_no=R1&key=testkey')}</sign></xml>`;
    expect(await notify(acme({ notification: { format: 'xml' } }), body)).toMatchObject({
      taken: [{ requestId: 'R1' }],
    });
  });
});
