import { md5 } from '../lib/digest.js';
import { jsonReply, readParameters, type FormFields, type Reply } from '../lib/http/inbound.js';
import { formatYuan } from '../lib/money.js';
import type { Fault } from './faults.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import { SandboxSupplier, type Booking, type Refusal } from './supplier.js';

const APP_KEY = 'sandbox-jisu-key';
const APP_SECRET = 'sandbox-jisu-secret';
const RECHARGE_STATUS = { pending: '0', charged: '1', failed: '2' };

/** The vendor's business codes are not public, so these are the sandbox's own, and its settings map them. */
const REFUSAL_CODES: Record<Refusal, number> = { decline: 9001, 'bad-account': 9002, 'no-balance': 9003 };
const NO_SUCH_ORDER = 9004;

/** It charges a repeated request id again. */
export class Jisuapi extends SandboxSupplier {
  get settings(): Record<string, unknown> {
    const { decline, 'bad-account': badAccount, 'no-balance': noBalance } = REFUSAL_CODES;
    const errorCodes = {
      charge: { [decline]: 'try-another', [badAccount]: 'final', [noBalance]: 'unavailable' },
      query: { [NO_SUCH_ORDER]: 'not-found' },
    };
    return { type: 'jisuapi', baseUrl: this.url, appKey: APP_KEY, appSecret: APP_SECRET, errorCodes };
  }

  notification({ requestId, supplierOrderId, account, costFen, outcome }: Booking): Submission {
    const form = {
      amount: '50',
      mobile: account,
      orderno: supplierOrderId,
      outorderno: requestId,
      rechargestatus: RECHARGE_STATUS[outcome],
      totalfee: formatYuan(costFen),
    };
    return formSubmission('/notify', { ...form, sign: md5(Object.values(form).join('') + APP_SECRET) });
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const parameters = readParameters(request);
    const { appkey, outorderno: requestId = '', mobile = '' } = parameters;
    if (appkey !== APP_KEY) return error(101);
    if (request.path === '/recharge')
      return this.chargeOf(mobile, requestId, (fault) => this.charge(parameters, fault));
    return this.queryFor(requestId, () => this.query(requestId));
  }

  private charge(
    { amount = '', mobile = '', outorderno = '', sign }: FormFields,
    fault: Fault | undefined,
  ): Reply {
    if (sign !== md5(amount + mobile + outorderno + APP_SECRET)) return error(101);
    const booking = this.book(outorderno, mobile, Number(amount) * 100, fault);
    return typeof booking === 'string' ? error(REFUSAL_CODES[booking]) : report(booking, 0);
  }

  private query(requestId: string): Reply {
    const booking = this.bookings.get(requestId);
    return booking ? report(booking, RECHARGE_STATUS[this.stateOf(booking)]) : error(NO_SUCH_ORDER);
  }
}

function report({ requestId, supplierOrderId, costFen }: Booking, rechargestatus: string | number): Reply {
  const result = {
    orderno: supplierOrderId,
    outorderno: requestId,
    totalfee: formatYuan(costFen),
    rechargestatus,
    status: 1,
  };
  return jsonReply(200, { status: 0, msg: 'ok', result });
}

function error(status: number): Reply {
  return jsonReply(200, { status: String(status), msg: '失败', result: '' });
}
