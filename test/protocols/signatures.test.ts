import { expect, test } from '@jest/globals';
import { juheOrderSignature } from '#src/adapters/suppliers/juhe.js';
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

test('a juhe order is signed over its fields in their fixed order', () => {
  const order = { phoneno: '13800000000', cardnum: '50', orderid: 'ORDER0001' };
  expect(juheOrderSignature({ openId: 'JHtest', key: 'testkey' }, order)).toBe(
    '9ed2ac0d8d67f768a8011769c94a54eb',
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
