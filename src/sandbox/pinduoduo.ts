import { jsonReply, readParameters, type FormFields, type Reply } from '../lib/http/inbound.js';
import { pinduoduoGatewaySignature, pinduoduoOrderSignature } from '../lib/http/vendor-signatures.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import { SandboxPlatform, type SandboxOrder, type Verdict } from './platform.js';

const CREDENTIALS = {
  mctNo: 'M001',
  secret: 'sandbox-pdd-secret',
  clientId: 'sandbox',
  clientSecret: 'sandbox-client-secret',
};
const MAX_CLOCK_SKEW_SECONDS = 600;

export class Pinduoduo extends SandboxPlatform {
  /** Changing it makes the one that budan holds an expired token. */
  accessToken = 'sandbox-access-token';

  get settings(): Record<string, string> {
    return {
      type: 'pinduoduo',
      gatewayUrl: `${this.url}/api/router`,
      accessToken: this.accessToken,
      ...CREDENTIALS,
    };
  }

  submission({ outOrderId, product, account, quantity = 1 }: SandboxOrder): Submission {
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
    if (parameters.type !== 'pdd.virtual.mobile.charge.notify') return error(10017, 'type不正确');
    if (parameters.client_id !== CREDENTIALS.clientId) return error(10016, 'client_id不正确');
    if (parameters.sign !== pinduoduoGatewaySignature(parameters, CREDENTIALS.clientSecret))
      return error(20004, '签名sign校验失败');
    if (!(Math.abs(Date.now() / 1000 - Number(parameters.timestamp)) < MAX_CLOCK_SKEW_SECONDS))
      return error(10001, '公共参数错误');
    const { access_token: token, order_sn: subject = '', status } = parameters;
    if (token !== this.accessToken)
      return { kind: 'callback', subject, answer: () => error(10019, 'access_token已过期') };
    return this.callback(subject, status === 'SUCCESS' ? 'succeeded' : 'failed', (success) =>
      jsonReply(200, { mobile_charge_notify_response: { success } }),
    );
  }
}

function error(code: number, message: string): Reply {
  return jsonReply(200, { error_response: { error_code: code, error_msg: message } });
}
