import { randomUUID } from 'node:crypto';
import { DAY_MS } from '../lib/duration.js';
import { jsonReply, readParameters, textReply, type FormFields, type Reply } from '../lib/http/inbound.js';
import { pinduoduoGatewaySignature, pinduoduoOrderSignature } from '../lib/http/vendor-signatures.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import { SandboxPlatform, type SandboxOrder, type Verdict } from './platform.js';

const CREDENTIALS = {
  mctNo: 'M001',
  secret: 'sandbox-pdd-secret',
  clientId: 'sandbox',
  clientSecret: 'sandbox-client-secret',
};
const NOTIFY = 'pdd.virtual.mobile.charge.notify';
const REFRESH = 'pdd.pop.auth.token.refresh';
const SHOP_INFO = 'pdd.mall.info.get';
const MAX_CLOCK_SKEW_SECONDS = 600;

export class Pinduoduo extends SandboxPlatform {
  /** Changing it makes the one that budan holds an expired token. */
  accessToken = 'sandbox-access-token';
  /** If there is one, it is in the settings, and budan can refresh. */
  refreshToken: string | undefined;
  /** Of each access token that a refresh issues. */
  tokenLifetimeMs = DAY_MS;
  tokenExpiresAt = Infinity;
  /** No refresh extends a token past this. */
  authorizationEndsAt = Date.now() + 365 * DAY_MS;
  /** How many pairs have been issued. Each voids the one before. */
  refreshes = 0;
  readonly refreshCalls: { refreshToken: string; at: number }[] = [];
  /** Picks the fault for a refresh call, if any. They are numbered from 1. */
  refreshScript: (nth: number) => 'refuse' | 'server-error' | undefined = () => undefined;

  get settings(): Record<string, string> {
    return {
      type: 'pinduoduo',
      gatewayUrl: `${this.url}/api/router`,
      accessToken: this.accessToken,
      ...(this.refreshToken && { refreshToken: this.refreshToken }),
      ...CREDENTIALS,
    };
  }

  submission({ outOrderId, product, account = '', quantity = 1 }: SandboxOrder): Submission {
    const parameters = {
      outOrderNo: outOrderId,
      mobile: account,
      parPrice: product,
      amount: String(quantity),
    };
    return formSubmission('/mobileService/orderTelFeeByPhone', this.signed(parameters));
  }

  signed(fields: FormFields): FormFields {
    const parameters = { mctNo: CREDENTIALS.mctNo, signType: 'md5', ...fields };
    return { ...parameters, sign: pinduoduoOrderSignature(parameters, CREDENTIALS.secret) };
  }

  protected verdictOf(httpStatus: number, text: string): Verdict {
    const { resultCode } = (httpStatus === 200 ? JSON.parse(text) : { resultCode: -1 }) as {
      resultCode: number;
    };
    if (resultCode === -1) return 'send-again';
    return resultCode === 0 ? 'accepted' : 'refused';
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const parameters = readParameters(request);
    if (![NOTIFY, REFRESH, SHOP_INFO].includes(parameters.type ?? '')) return error(10017, 'type不正确');
    if (parameters.client_id !== CREDENTIALS.clientId) return error(10016, 'client_id不正确');
    if (parameters.sign !== pinduoduoGatewaySignature(parameters, CREDENTIALS.clientSecret))
      return error(20004, '签名sign校验失败');
    if (!(Math.abs(Date.now() / 1000 - Number(parameters.timestamp)) < MAX_CLOCK_SKEW_SECONDS))
      return error(10001, '公共参数错误');
    if (parameters.type === REFRESH) return this.refresh(parameters.refresh_token ?? '');
    const { access_token: token, order_sn: subject = '', status } = parameters;
    if (token !== this.accessToken || Date.now() >= this.tokenExpiresAt)
      return { kind: 'callback', subject, answer: () => error(10019, 'access_token已过期') };
    if (parameters.type === SHOP_INFO)
      return jsonReply(200, { mall_info_get_response: { mall_name: '沙箱店铺' } });
    return this.callback(subject, status === 'SUCCESS' ? 'succeeded' : 'failed', (success) =>
      jsonReply(200, { mobile_charge_notify_response: { success } }),
    );
  }

  private refresh(given: string): Reply {
    const fault = this.refreshScript(this.refreshCalls.push({ refreshToken: given, at: Date.now() }));
    if (fault === 'server-error') return textReply(502, 'Bad Gateway');
    if (fault === 'refuse' || given !== this.refreshToken || Date.now() >= this.authorizationEndsAt)
      return error(10019, `${given}已过期`);
    this.refreshes++;
    [this.accessToken, this.refreshToken] = [randomUUID(), randomUUID()];
    this.tokenExpiresAt = Math.min(Date.now() + this.tokenLifetimeMs, this.authorizationEndsAt);
    const seconds = (ms: number): number => Math.floor(ms / 1000);
    return jsonReply(200, {
      pop_auth_token_refresh_response: {
        access_token: this.accessToken,
        expires_in: seconds(this.tokenExpiresAt - Date.now()),
        expires_at: seconds(this.tokenExpiresAt),
        refresh_token: this.refreshToken,
        refresh_token_expires_in: seconds(this.authorizationEndsAt - Date.now()),
        refresh_token_expires_at: seconds(this.authorizationEndsAt),
      },
    });
  }
}

function error(code: number, message: string): Reply {
  return jsonReply(200, { error_response: { error_code: code, error_msg: message } });
}
