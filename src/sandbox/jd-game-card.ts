import { jsonReply, readParameters, type Reply } from '../lib/http/inbound.js';
import { jdGameCardSignature } from '../lib/http/vendor-signatures.js';
import { decodeText } from '../lib/input/fields.js';
import { formatYuan } from '../lib/money.js';
import { compactTimestamp } from '../lib/time/zoned-time.js';
import { DEFAULT_PRICE_FEN, JD_SECRET, JdPlatform, type JdReading } from './jd.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import type { SandboxOrder } from './platform.js';

const CUSTOMER_ID = '20001';
const RETRY_CODES = ['105', '106', '108', '110', '999', '1000'];
const ORDER_STATUS: Partial<Record<string, JdReading>> = { 0: 'succeeded', 1: 'processing', 2: 'failed' };

export class JdGameCard extends JdPlatform {
  get settings(): Record<string, string> {
    return {
      type: 'jd-game-card',
      customerId: CUSTOMER_ID,
      secret: JD_SECRET,
      callbackUrl: `${this.url}/api/gameApi.action`,
    };
  }

  submission(order: SandboxOrder): Submission {
    const { outOrderId, product, account, quantity = 1, priceFen = DEFAULT_PRICE_FEN * quantity } = order;
    const rest = JSON.stringify({ skuId: product, gameAccount: account, buyNum: quantity, brandId: 7 }).slice(
      1,
    );
    return this.enveloped('/order', `{"orderId":${outOrderId},"totalPrice":${formatYuan(priceFen)},${rest}`);
  }

  query(outOrderId: string): Submission {
    return this.enveloped('/query', `{"orderId":${outOrderId}}`);
  }

  enveloped(path: string, data: string | Buffer): Submission {
    const envelope = {
      customerId: CUSTOMER_ID,
      data: Buffer.from(data).toString('base64'),
      timestamp: compactTimestamp(),
    };
    return formSubmission(path, { ...envelope, sign: jdGameCardSignature(envelope, JD_SECRET) });
  }

  read(text: string): JdReading {
    const { retCode, data = '' } = JSON.parse(text) as { retCode: string; data?: string };
    if (retCode !== '100') return RETRY_CODES.includes(retCode) ? 'ask-again' : 'failed';
    return ORDER_STATUS[decodeData(data).orderStatus] ?? 'ask-again';
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const envelope = readParameters(request);
    if (envelope.sign !== jdGameCardSignature(envelope, JD_SECRET) || envelope.customerId !== CUSTOMER_ID)
      return reply('106');
    const { orderId: outOrderId, orderStatus } = decodeData(envelope.data ?? '');
    const result = ORDER_STATUS[orderStatus];
    if (result !== 'succeeded' && result !== 'failed') return reply('104');
    return this.callback(outOrderId, result, (isTaken) => reply(isTaken ? '100' : '108'));
  }
}

function decodeData(base64: string): { orderId: string; orderStatus: string } {
  return JSON.parse(decodeText(Buffer.from(base64, 'base64'), 'data', 'gbk')) as ReturnType<
    typeof decodeData
  >;
}

function reply(retCode: string): Reply {
  return jsonReply(200, { retCode });
}
