import { jsonReply, readParameters, type Reply } from '../lib/http/inbound.js';
import { jdGameCardSignature } from '../lib/http/vendor-signatures.js';
import { decodeText } from '../lib/input/fields.js';
import { formatYuan } from '../lib/money.js';
import { compactTimestamp } from '../lib/time/zoned-time.js';
import { DEFAULT_PRICE_FEN, JD_SECRET, JdPlatform, type JdReading } from './jd.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import type { SandboxOrder } from './platform.js';

const CUSTOMER_ID = '20001';
const CARD_CALLBACK_PATH = '/api/cardApi.action';
const RETRY_CODES = ['105', '106', '108', '110', '999', '1000'];
const ORDER_STATUS: Partial<Record<string, JdReading>> = { 0: 'succeeded', 1: 'processing', 2: 'failed' };

interface Data {
  orderId?: string;
  orderStatus?: string;
  cardinfos?: { cardpass: string }[];
}

export class JdGameCard extends JdPlatform {
  private readonly cardOrders = new Set<string>();

  get settings(): Record<string, string> {
    return {
      type: 'jd-game-card',
      customerId: CUSTOMER_ID,
      secret: JD_SECRET,
      callbackUrl: `${this.url}/api/gameApi.action`,
      cardCallbackUrl: `${this.url}${CARD_CALLBACK_PATH}`,
    };
  }

  submission(order: SandboxOrder): Submission {
    const { outOrderId, product, account, quantity = 1, priceFen = DEFAULT_PRICE_FEN * quantity } = order;
    const rest = JSON.stringify({
      skuId: product,
      gameAccount: account,
      buyNum: quantity,
      brandId: 7,
    }).slice(1);
    if (account === undefined) this.cardOrders.add(outOrderId);
    return this.enveloped(
      account === undefined ? '/card/order' : '/order',
      `{"orderId":${outOrderId},"totalPrice":${formatYuan(priceFen)},${rest}`,
    );
  }

  query(outOrderId: string): Submission {
    return this.enveloped(
      this.cardOrders.has(outOrderId) ? '/card/query' : '/query',
      `{"orderId":${outOrderId}}`,
    );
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
    // An order for cards was taken, and they follow.
    if (data === '') return 'processing';
    const { cardinfos, orderStatus = '' } = decodeData(data);
    return cardinfos ? 'succeeded' : (ORDER_STATUS[orderStatus] ?? 'ask-again');
  }

  override secretsIn(text: string): string[] | undefined {
    const { data } = JSON.parse(text) as { data?: string };
    return data === undefined ? undefined : secretsOf(decodeData(data));
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const envelope = readParameters(request);
    if (envelope.sign !== jdGameCardSignature(envelope, JD_SECRET) || envelope.customerId !== CUSTOMER_ID)
      return reply('106');
    const data = decodeData(envelope.data ?? '');
    const { orderId: outOrderId = '', orderStatus = '' } = data;
    if (this.cardOrders.has(outOrderId) !== (request.path === CARD_CALLBACK_PATH)) return reply('101');
    const result = ORDER_STATUS[orderStatus];
    if (result !== 'succeeded' && result !== 'failed') return reply('104');
    return this.callback(outOrderId, result, (isTaken) => reply(isTaken ? '100' : '108'), secretsOf(data));
  }
}

function decodeData(base64: string): Data {
  return JSON.parse(decodeText(Buffer.from(base64, 'base64'), 'data', 'gbk')) as Data;
}

function secretsOf({ cardinfos }: Data): string[] | undefined {
  return cardinfos?.map(({ cardpass }) => cardpass);
}

function reply(retCode: string): Reply {
  return jsonReply(200, { retCode });
}
