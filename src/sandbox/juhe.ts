import { md5 } from '../lib/digest.js';
import { jsonReply, readParameters, type FormFields, type Reply } from '../lib/http/inbound.js';
import { formatChinaTime } from '../lib/time/zoned-time.js';
import type { Fault } from './faults.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import { SandboxSupplier, type Booking, type Refusal } from './supplier.js';

const OPEN_ID = 'JHsandbox';
const KEY = 'sandbox-juhe-key';
const MAX_PAGE_SIZE = 100;
const GAME_STATES = { pending: '0', charged: '1', failed: '9' };
const REFUSALS: Record<Refusal, Reply> = {
  decline: error(208503, '运营商地区维护，暂不能充值'),
  'bad-account': error(208505, '错误的手机号码'),
  'no-balance': error(208517, '当前账户可用余额不足'),
};

export class Juhe extends SandboxSupplier {
  get settings(): Record<string, string> {
    return { type: 'juhe', baseUrl: this.url, openId: OPEN_ID, key: KEY };
  }

  notification({ requestId: orderid, supplierOrderId, outcome }: Booking): Submission {
    return formSubmission('/notify', {
      sporder_id: supplierOrderId,
      orderid,
      sta: GAME_STATES[outcome],
      sign: md5(KEY + supplierOrderId + orderid),
    });
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const parameters = readParameters(request);
    const { key, orderid: requestId = '', phoneno = '' } = parameters;
    if (key !== KEY) return error(10001, '错误的请求KEY');
    switch (request.path) {
      case '/onlineorder':
        return this.chargeOf(phoneno, requestId, (fault) => this.charge(parameters, fault));
      case '/ordersta':
        return this.queryFor(requestId, () => this.query(requestId));
      case '/yue':
        return { kind: 'balance', subject: '', answer: () => this.balance(parameters) };
      case '/orderlist':
        return { kind: 'list', subject: parameters.page ?? '1', answer: () => this.list(parameters) };
      default:
        return error(10022, '接口地址不存在');
    }
  }

  private charge(
    { phoneno = '', cardnum = '', orderid = '', sign }: FormFields,
    fault: Fault | undefined,
  ): Reply {
    if (sign !== md5(OPEN_ID + KEY + phoneno + cardnum + orderid)) return error(208515, '校验值sign错误');
    if (!/^[a-z\d]{8,32}$/i.test(orderid)) return error(208514, '不合规范的订单号');
    if (this.bookings.has(orderid)) return error(208516, '重复的订单号');
    if (!/^1\d{10}$/.test(phoneno)) return REFUSALS['bad-account'];

    const booking = this.book(orderid, phoneno, Number(cardnum) * 100, fault);
    if (typeof booking === 'string') return REFUSALS[booking];
    return success({
      sporder_id: booking.supplierOrderId,
      uorderid: orderid,
      ordercash: booking.costFen / 100,
      game_state: '0',
    });
  }

  private balance({ timestamp = '', sign }: FormFields): Reply {
    if (sign !== md5(OPEN_ID + KEY + timestamp)) return error(208515, '校验值sign错误');
    return success({ money: (this.balanceFen / 100).toFixed(3) });
  }

  /** Newest first. */
  private list({ page = '1', pagesize = '50' }: FormFields): Reply {
    const size = Math.min(Number(pagesize), MAX_PAGE_SIZE);
    const all = [...this.bookings.values()].reverse().sort((a, b) => b.bookedAt - a.bookedAt);
    return success({
      ...{ totalcount: all.length, totalpage: Math.ceil(all.length / size), page, pagesize: size },
      data: all.slice((Number(page) - 1) * size, Number(page) * size).map((booking) => ({
        sporder_id: booking.supplierOrderId,
        uorderid: booking.requestId,
        game_userid: booking.account,
        uordercash: (booking.costFen / 100).toFixed(3),
        game_state: GAME_STATES[this.stateOf(booking)],
        addtime: formatChinaTime(booking.bookedAt, 'YYYY-MM-DD HH:mm:ss'),
      })),
    });
  }

  private query(requestId: string): Reply {
    const booking = this.bookings.get(requestId);
    if (!booking) return error(208509, '错误的订单号');
    return success({
      sporder_id: booking.supplierOrderId,
      uordercash: (booking.costFen / 100).toFixed(3),
      game_state: GAME_STATES[this.stateOf(booking)],
    });
  }
}

function success(result: object): Reply {
  return jsonReply(200, { error_code: 0, reason: '成功', result });
}

function error(code: number, reason: string): Reply {
  return jsonReply(200, { error_code: code, reason, result: null });
}
