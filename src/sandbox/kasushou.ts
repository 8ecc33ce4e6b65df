import { jsonReply, readJson, readText, type Reply } from '../lib/http/inbound.js';
import { signatureOf } from '../lib/http/signatures.js';
import { kasushouNotificationSigning, kasushouSigning } from '../lib/http/supplier-signatures.js';
import { formatYuan } from '../lib/money.js';
import type { Fault } from './faults.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import { SandboxSupplier, type Booking, type Refusal } from './supplier.js';

const USER_ID = 'sandbox-kss-user';
const API_KEY = 'sandbox-kss-key';
const PRODUCT_PRICE_FEN = 5000;
const STATUSES = { pending: 2, charged: 3, failed: 5 };
/** The vendor documents no wording, so these are the sandbox's own. Its settings map the last two. */
const REFUSALS: Record<Refusal, string> = {
  decline: '商品库存不足',
  'bad-account': '充值账号格式错误',
  'no-balance': '账户余额不足',
};

interface Fields {
  external_orderno?: string;
  quantity?: number;
  attach?: { recharge_account?: string };
}

/** It answers a repeated id as it does any other failure, and a refunded order frees its id. */
export class Kasushou extends SandboxSupplier {
  get settings(): Record<string, unknown> {
    const errorMessages = { charge: { 账号格式: 'final', 余额不足: 'unavailable' } };
    return { type: 'kasushou', baseUrl: this.url, userId: USER_ID, apiKey: API_KEY, errorMessages };
  }

  notification(booking: Booking): Submission {
    const { status, ...details } = report(booking, booking.outcome);
    const form = { ...details, status: String(status), time: String(Date.now()) };
    return formSubmission('/notify', {
      ...form,
      sign: signatureOf(kasushouNotificationSigning(form), API_KEY),
    });
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const { userid, timestamp, sign } = request.headers;
    const signing = kasushouSigning(String(timestamp), readText(request));
    if (userid !== USER_ID || sign !== signatureOf(signing, API_KEY)) return failure('签名验证失败');

    const { external_orderno: requestId = '', attach, quantity } = readJson(request) as Fields;
    const account = attach?.recharge_account ?? '';
    const cardCount = attach ? undefined : quantity;
    switch (request.path) {
      case '/api/v1/order/buy':
        return this.chargeOf(account, requestId, (fault) =>
          this.charge(requestId, account, fault, cardCount),
        );
      case '/api/v1/order/info':
        return this.queryFor(requestId, () => this.query(requestId));
      case '/api/v1/user/info':
        return {
          kind: 'balance',
          subject: '',
          answer: () => success({ balance: formatYuan(this.balanceFen) }),
        };
      default:
        return failure('接口不存在');
    }
  }

  private charge(requestId: string, account: string, fault: Fault | undefined, cardCount?: number): Reply {
    if (this.bookings.get(requestId)?.outcome === 'charged') return failure('下单失败');
    const booking = this.book(requestId, account, PRODUCT_PRICE_FEN, fault, cardCount);
    if (typeof booking === 'string') return failure(REFUSALS[booking]);
    const { ordersn, external_orderno, total_price } = report(booking, 'pending');
    return success({ ordersn, external_orderno, total_price });
  }

  private query(requestId: string): Reply {
    const booking = this.bookings.get(requestId);
    if (!booking) return success([]);
    const state = this.stateOf(booking);
    const cards = state === 'charged' ? (booking.cards ?? []) : [];
    const card_list = cards.map(({ number, secret }) => ({ card_no: number, card_password: secret }));
    return success([{ ...report(booking, state), card_list }]);
  }
}

type Report = { status: number } & Record<
  'ordersn' | 'external_orderno' | 'total_price' | 'has_back_money' | 'recharge_hints',
  string
>;

function report({ requestId, supplierOrderId, costFen }: Booking, state: keyof typeof STATUSES): Report {
  return {
    ...{ ordersn: supplierOrderId, external_orderno: requestId, status: STATUSES[state] },
    ...{ total_price: formatYuan(costFen), has_back_money: formatYuan(state === 'failed' ? costFen : 0) },
    recharge_hints: state === 'charged' ? '成功 1/1' : '成功 0/1',
  };
}

function success(data: object): Reply {
  return jsonReply(200, { code: 200, msg: '成功', data });
}

function failure(msg: string): Reply {
  return jsonReply(200, { code: 400, msg });
}
