import { expect, test } from '@jest/globals';
import { signatureOf } from '#src/lib/http/signatures.js';
import {
  fuluSigning,
  kasushouJson,
  kasushouNotificationSigning,
  kasushouSigning,
} from '#src/lib/http/supplier-signatures.js';
import {
  jdGameCardSignature,
  jdGeneralTradeSignature,
  pinduoduoGatewaySignature,
  pinduoduoOrderSignature,
} from '#src/lib/http/vendor-signatures.js';

test('the Pinduoduo gateway signature gives the digest that Pinduoduo publishes', () => {
  const parameters = {
    type: 'pdd.order.number.list.get',
    timestamp: '1480411125',
    page_size: '10',
    page: '1',
    order_status: '1',
    data_type: 'XML',
    client_id: '1',
    access_token: 'asd78172s8ds9a921j9qqwda12312w1w21211',
  };
  expect(pinduoduoGatewaySignature(parameters, 'testSecret')).toBe('E4DE3ED21002510DED352819E7AE6775');
});

test('a Pinduoduo order is signed sorted and raw, without sign and empty values', () => {
  const parameters = {
    signType: 'md5',
    prodNo: 'SKU1',
    outOrderNo: 'P0001',
    notifyUrl: 'http://127.0.0.1/n',
    mctNo: 'M001',
    chargeNo: '13800000000',
    amount: '1',
    province: '',
    sign: 'x',
  };
  expect(pinduoduoOrderSignature(parameters, 'testkey')).toBe('d90b23f823c9bae6dc1cf26dda6e7fa2');
});

test('Fulu signs the sorted characters of a request, and of a result as it came', () => {
  const secret = '0123456789abcdef0123456789abcdef';
  const envelope = {
    ...{
      app_key: 'testkey',
      method: 'fulu.order.info.get',
      timestamp: '2024-01-02 03:04:05',
      version: '2.0',
    },
    ...{ format: 'json', charset: 'utf-8', sign_type: 'md5', app_auth_token: '' },
    biz_content: '{"customer_order_no":"ORDER0001"}',
  };
  expect(signatureOf(fuluSigning(JSON.stringify(envelope)), secret)).toBe('9b34ef0fa5ef64569b83d39f8630debd');
  expect(signatureOf(fuluSigning('{"name":"测试","balance":10.50,"is_open":1}'), secret)).toBe(
    'c1dbb4114aafc4a3e84cc69d52d99293',
  );
});

test('Kasushou signs sorted JSON, and a notification with its slashes escaped and without its cards', () => {
  const json = kasushouJson({ external_orderno: 'ORDER0001', day: 0 });
  expect(signatureOf(kasushouSigning('1700000000000', json), 'testkey')).toBe(
    'a74c013bc21677ac01a4c071187747f436da42d0',
  );
  const fields = {
    time: '1700000000000',
    status: '3',
    recharge_hints: '成功 1/1',
    external_orderno: 'ORDER0001',
  };
  expect(signatureOf(kasushouNotificationSigning({ ...fields, sign: 'x', card_list: [{}] }), 'testkey')).toBe(
    '439ec8a46b4385d5d6e28dcc9e5a1cacee1ff7e5',
  );
});

test('the JD general trade signature gives the digest that JD publishes', () => {
  const parameters = {
    wareNo: '45001',
    vendorId: '1201',
    totalPrice: '10000',
    timestamp: '20210208101217',
    signType: 'MD5',
    quantity: '1',
    produceAccount: '13333333333',
    payTime: '20210208101218',
    notifyUrl: 'http://vtp.jd.com/notify',
    jdOrderNo: '10001',
    expand: '',
  };
  expect(jdGeneralTradeSignature(parameters, '12345678901234567890123456789012')).toBe(
    '10c1c32a49e2a520ef59ca97cefc73f9',
  );
});

test('a JD game-card envelope is signed with the bare secret after its last pair', () => {
  const envelope = {
    timestamp: '20240101120000',
    data: 'eyJvcmRlcklkIjoiMTAwMDEiLCJvcmRlclN0YXR1cyI6IjAifQ==',
    customerId: '1',
  };
  expect(jdGameCardSignature(envelope, 'testkey')).toBe('0da72e876493c00432d7101ce6d4917c');
});
