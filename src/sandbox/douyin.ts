import { douyinJson, douyinSigning, HMAC_SHA256 } from '../lib/http/douyin-signature.js';
import { JSON_HEADERS, jsonReply, readJson, type FormFields, type Reply } from '../lib/http/inbound.js';
import { signatureOf } from '../lib/http/signatures.js';
import { compactTimestamp, formatChinaTime } from '../lib/time/zoned-time.js';
import { DouyinTokens } from './douyin-tokens.js';
import type { Result } from './ledger.js';
import type { Exchange, PartyRequest, Submission } from './party.js';
import { SandboxPlatform, type SandboxOrder, type Verdict } from './platform.js';

const CREDENTIALS = { appKey: '7000000000000000001', appSecret: 'sandbox-douyin-secret', shopId: '4463798' };
const RESULTS: Record<string, Result | undefined> = {
  SUCCESS: 'succeeded',
  FAILED: 'failed',
  CANCEL: 'failed',
};

type CallName = 'notify' | 'query' | 'cancel';

/** Douyin acts on the answers to its calls as well as on callbacks, and refunds by itself at an order's time limit. */
export class Douyin extends SandboxPlatform {
  readonly tokens = new DouyinTokens();
  /** The token calls that it has had, by method. */
  readonly tokenCalls: string[] = [];
  timeLimitSeconds = 10_800;
  /** While false, it issues no token. */
  isAuthorized = true;

  get settings(): Record<string, string> {
    return { type: 'douyin', gatewayUrl: this.url, ...CREDENTIALS };
  }

  submission(
    { outOrderId, product, account, quantity = 1, priceFen }: SandboxOrder,
    change = {},
  ): Submission {
    return this.signed('notify', outOrderId, {
      sku_id: '1700000000000001',
      code: product,
      buy_num: String(quantity),
      pay_amount: String(priceFen ?? ''),
      time_start: compactTimestamp(),
      time_limit: String(this.timeLimitSeconds),
      account_list: [{ account_type: 'MOBILE', account_name: '手机号', account_val: account }],
      ...change,
    });
  }

  signed(name: CallName, outOrderId: string, more = {}): Submission {
    const fields = {
      trade_order_no: outOrderId,
      topup_biz: 'MOBILE_TOPUP',
      shop_id: CREDENTIALS.shopId,
      ...more,
    };
    const query = {
      app_key: CREDENTIALS.appKey,
      timestamp: formatChinaTime(Date.now(), 'YYYY-MM-DD HH:mm:ss'),
    };
    const signing = douyinSigning({ ...query, param_json: douyinJson(fields) }, undefined);
    const search = new URLSearchParams({ ...query, sign: signatureOf(signing, CREDENTIALS.appSecret) });
    return { path: `/${name}?${search.toString()}`, headers: JSON_HEADERS, body: JSON.stringify(fields) };
  }

  /** Resolves to the status that budan gave, if any. Douyin refunds on `FAILED` and on `CANCEL`. */
  async ask(budanUrl: string, name: 'query' | 'cancel', outOrderId: string): Promise<string | undefined> {
    const { httpStatus, text } = await this.post(budanUrl, this.signed(name, outOrderId));
    const status = statusIn(httpStatus, text);
    const result = RESULTS[status ?? ''];
    if (result) this.ledger.recordResult({ platform: this.name, outOrderId }, result);
    return status;
  }

  /** What Douyin does at the time limit: it cancels an order that has no result, and refunds it whatever the answer. */
  async endTimeLimit(budanUrl: string, outOrderId: string): Promise<void> {
    const sale = { platform: this.name, outOrderId };
    if (this.ledger.resultsOf(sale).length > 0) return;
    const status = await this.ask(budanUrl, 'cancel', outOrderId).catch(() => undefined);
    if (status !== 'CANCEL') this.ledger.recordUnaskedRefund(sale);
  }

  protected verdictOf(httpStatus: number, text: string): Verdict {
    const status = statusIn(httpStatus, text);
    if (status === 'FAILED') return 'refused';
    return status === 'IN_PROCESS' || status === 'SUCCESS' ? 'accepted' : 'send-again';
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const query = Object.fromEntries(new URLSearchParams(request.queryString));
    const { app_key = '', method = '', timestamp = '', v = '' } = query;
    const fields = readJson(request) as FormFields;
    const signing = douyinSigning(
      { app_key, method, param_json: douyinJson(fields), timestamp, v },
      HMAC_SHA256,
    );
    const isSigned =
      query.sign_method === HMAC_SHA256 && query.sign === signatureOf(signing, CREDENTIALS.appSecret);
    if (app_key !== CREDENTIALS.appKey || !isSigned) return error(30001, 'isv.signature-invalid');
    if (request.path !== `/${method.replace('.', '/')}`) return error(40004, 'isv.parameter-invalid');
    return method === 'topup.result'
      ? this.takeResult(fields, query.access_token)
      : this.issueToken(method, fields);
  }

  private takeResult(fields: FormFields, accessToken: string | undefined): Exchange | Reply {
    const { trade_order_no: subject = '', topup_biz, seller_order_no, seller_order_status: status } = fields;
    const token = this.tokens.stateOf(accessToken);
    if (token !== 'valid')
      return { kind: 'callback', subject, answer: () => error(40003, `isv.access-token-${token}`) };
    const isWhole =
      topup_biz && seller_order_no && (status === 'SUCCESS' || (status === 'FAILED' && fields.err_code));
    if (!isWhole) return error(40004, 'isv.parameter-invalid');
    return this.callback(subject, status === 'SUCCESS' ? 'succeeded' : 'failed', (isTaken) =>
      success({ result: isTaken ? 'SUCCESS' : 'FAILED' }),
    );
  }

  private issueToken(method: string, { grant_type, shop_id, refresh_token = '' }: FormFields): Reply {
    this.tokenCalls.push(method);
    const isCreate = method === 'token.create';
    if (grant_type !== (isCreate ? 'authorization_self' : 'refresh_token'))
      return error(40004, 'isv.parameter-invalid');
    if (!this.isAuthorized || (isCreate && shop_id !== CREDENTIALS.shopId))
      return error(50002, 'isv.business-failed:31005');
    const pair = isCreate ? this.tokens.create() : this.tokens.refresh(refresh_token);
    if (!pair) return error(50002, 'isv.business-failed:31008');
    const expires_in = Math.floor((pair.expiresAt - Date.now()) / 1000);
    return success({ access_token: pair.accessToken, refresh_token: pair.refreshToken, expires_in });
  }
}

function statusIn(httpStatus: number, text: string): string | undefined {
  if (httpStatus !== 200) return undefined;
  const { code, data } = JSON.parse(text) as { code: number; data?: FormFields };
  return code === 0 ? data?.seller_order_status : undefined;
}

function success(data: object): Reply {
  return jsonReply(200, { code: 10000, msg: 'success', sub_code: '', sub_msg: '', data });
}

function error(code: number, subCode: string): Reply {
  return jsonReply(200, { code, msg: '调用失败', sub_code: subCode, sub_msg: '' });
}
