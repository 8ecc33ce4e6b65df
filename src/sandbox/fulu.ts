import { createCipheriv } from 'node:crypto';
import { JSON_HEADERS, jsonReply, readParameters, type Reply } from '../lib/http/inbound.js';
import { signatureOf } from '../lib/http/signatures.js';
import { FULU_CARD_CIPHER, fuluSigning } from '../lib/http/supplier-signatures.js';
import { formatYuan } from '../lib/money.js';
import type { Fault } from './faults.js';
import type { Exchange, PartyRequest, Submission } from './party.js';
import { SandboxSupplier, type Booking, type Refusal } from './supplier.js';

const APP_KEY = 'sandbox-fulu-key';
const APP_SECRET = 'sandbox-fulu-secret-0123456789ab';
const PRODUCT_PRICE_FEN = 5000;
const ORDER_STATES = { pending: 'processing', charged: 'success', failed: 'failed' };
/** The vendor's code for "no balance" is not known, so this one is the sandbox's own, and its settings map it. */
const NO_BALANCE = 9003;
const REFUSALS: Record<Refusal, Reply> = {
  decline: error(3005, '商品库存不足'),
  'bad-account': error(4004, '充值账号在黑名单中'),
  'no-balance': error(NO_BALANCE, '余额不足'),
};

interface Content {
  customer_order_no?: string;
  charge_phone?: string;
  charge_account?: string;
  charge_value?: number;
  buy_num?: number;
}

export class Fulu extends SandboxSupplier {
  get settings(): Record<string, unknown> {
    const errorCodes = { charge: { [NO_BALANCE]: 'unavailable' } };
    return { type: 'fulu', baseUrl: this.url, appKey: APP_KEY, appSecret: APP_SECRET, errorCodes };
  }

  notification({ requestId, supplierOrderId, costFen, outcome }: Booking): Submission {
    const fields = {
      ...{ order_id: supplierOrderId, customer_order_no: requestId, order_status: ORDER_STATES[outcome] },
      ...{
        recharge_description: '充值完成',
        price: formatYuan(costFen),
        buy_num: '1',
        operator_serial_number: '',
      },
    };
    const body = JSON.stringify({ ...fields, sign: signatureOver(JSON.stringify(fields)) });
    return { path: '/notify', headers: JSON_HEADERS, body };
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const { sign, ...envelope } = readParameters(request);
    if (request.path !== '/api/getway' || envelope.app_key !== APP_KEY) return error(1002, 'app_key错误');
    if (sign !== signatureOver(JSON.stringify(envelope))) return error(1010, '签名错误');

    const content = JSON.parse(envelope.biz_content ?? '') as Content;
    const {
      customer_order_no: requestId = '',
      charge_phone: phone = '',
      charge_account: account = '',
    } = content;
    switch (envelope.method) {
      case 'fulu.order.mobile.add':
        return this.chargeOf(phone, requestId, (fault) =>
          this.charge(requestId, phone, 100 * (content.charge_value ?? 0), fault),
        );
      case 'fulu.order.direct.add':
        return this.chargeOf(account, requestId, (fault) =>
          this.charge(requestId, account, PRODUCT_PRICE_FEN, fault),
        );
      case 'fulu.order.card.add':
        return this.chargeOf('', requestId, (fault) =>
          this.charge(requestId, '', PRODUCT_PRICE_FEN, fault, content.buy_num),
        );
      case 'fulu.order.info.get':
        return this.queryFor(requestId, () => this.query(requestId));
      case 'fulu.user.info.get':
        return { kind: 'balance', subject: '', answer: () => success({ balance: this.balanceFen / 100 }) };
      default:
        return error(1001, '无效的method');
    }
  }

  private charge(
    requestId: string,
    account: string,
    priceFen: number,
    fault: Fault | undefined,
    cardCount?: number,
  ): Reply {
    if (this.bookings.has(requestId)) return error(4010, '外部订单号已存在');
    const booking = this.book(requestId, account, priceFen, fault, cardCount);
    return typeof booking === 'string' ? REFUSALS[booking] : report(booking, 'untreated');
  }

  private query(requestId: string): Reply {
    const booking = this.bookings.get(requestId);
    return booking ? report(booking, ORDER_STATES[this.stateOf(booking)]) : error(4011, '订单不存在');
  }
}

function signatureOver(text: string): string {
  return signatureOf(fuluSigning(text), APP_SECRET);
}

function report({ requestId, supplierOrderId, costFen, cards }: Booking, state: string): Reply {
  const count = cards?.length ?? 1;
  const listed = cards?.map(({ number, secret, expiresAt }) => ({
    ...{ card_number: encrypted(number), card_pwd: encrypted(secret) },
    card_deadline: `${expiresAt} 23:59:59`,
  }));
  return success({
    ...{ order_id: supplierOrderId, customer_order_no: requestId, order_state: state },
    ...{
      buy_num: count,
      order_price: costFen / count / 100,
      cards: state === 'success' && listed ? listed : null,
    },
  });
}

function encrypted(text: string): string {
  const cipher = createCipheriv(FULU_CARD_CIPHER, Buffer.from(APP_SECRET), null);
  return Buffer.concat([cipher.update(text), cipher.final()]).toString('base64');
}

function success(fields: object): Reply {
  const result = JSON.stringify(fields);
  return jsonReply(200, { code: 0, message: '接口调用成功', result, sign: signatureOver(result) });
}

function error(code: number, message: string): Reply {
  return jsonReply(200, { code, message, result: '', sign: null });
}
