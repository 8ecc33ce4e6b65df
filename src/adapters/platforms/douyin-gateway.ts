// The calls to Douyin: an order's result, and the access token that telling it takes.
import { z } from 'zod';
import type { TokenAnswer } from '../../domain/credentials/access-token.js';
import type { CallbackAnswer, OrderResult, Platform } from '../../domain/orders/platform.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { douyinJson, douyinSigning, HMAC_SHA256 } from '../../lib/http/douyin-signature.js';
import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { sign } from '../../lib/http/signatures.js';
import { wholeNumber } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { send, type NoResponse, type Response } from '../http-client/outbound.js';
import { statusFields } from './douyin-order.js';
import type { DouyinSettings } from './douyin-settings.js';
import { undelivered } from './platform-type.js';

const CODE = { success: 10000, systemError: 20000, badCredentials: 30001, slowDown: 60000 };
const EXPIRED_TOKEN = /^isv\.access-token-(expired|no-existed)$/;
const NOT_AUTHORIZED = /^isv\.business-failed:\s*3100[56]$/;
const DEAD_REFRESH_TOKEN = /^isv\.business-failed:\s*3100[89]$/;
const SLOW_DOWN_MS = 1000;
/** For an imported order, whose own is not known. */
const USUAL_BUSINESS = 'MOBILE_TOPUP';

const gatewayAnswer = z.object({
  code: wholeNumber(0, Number.MAX_SAFE_INTEGER),
  sub_code: z.string().catch(''),
  data: z.unknown().optional(),
});
type GatewayAnswer = z.output<typeof gatewayAnswer>;

const takenResult = z.object({ result: z.literal('SUCCESS') });
const issuedToken = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().optional(),
  expires_in: wholeNumber(0, Number.MAX_SAFE_INTEGER),
});

export function connectDouyin(settings: DouyinSettings): Platform {
  return {
    async notify(result, call) {
      const { accessToken } = call;
      if (accessToken === undefined)
        return { status: 'unavailable', isTokenExpired: true, message: 'there is no valid access token' };
      const response = await post(settings, 'topup.result', resultFields(result), call, accessToken);
      return response.status === 'answered' ? readCallbackAnswer(response) : response;
    },

    async renewToken(current, call) {
      if (current?.refreshToken) {
        const refresh = { grant_type: 'refresh_token', refresh_token: current.refreshToken };
        const response = await post(settings, 'token.refresh', refresh, call);
        const isDead =
          response.status === 'answered' && DEAD_REFRESH_TOKEN.test(answerIn(response)?.sub_code ?? '');
        if (!isDead) return readTokenAnswer(response);
      }
      const create = { code: '', grant_type: 'authorization_self', shop_id: settings.shopId };
      return readTokenAnswer(await post(settings, 'token.create', create, call));
    },
  };
}

function resultFields({ orderId, outOrderId, echo, succeeded, failure }: OrderResult): object {
  return {
    trade_order_no: outOrderId,
    topup_biz: echo?.topup_biz ?? USUAL_BUSINESS,
    seller_order_no: orderId,
    ...statusFields(succeeded ? 'succeeded' : 'failed', failure),
  };
}

function post(
  { gatewayUrl, appKey, appSecret: [secret] }: DouyinSettings,
  method: string,
  fields: object,
  call: CallContext,
  accessToken?: string,
): Promise<Response | NoResponse> {
  const body = douyinJson(fields);
  const common = { app_key: appKey, method, timestamp: String(Math.floor(Date.now() / 1000)), v: '2' };
  const signed = sign(douyinSigning({ ...common, param_json: body }, HMAC_SHA256), secret);
  const query = new URLSearchParams({ ...common, sign_method: HMAC_SHA256, sign: signed.signature });
  if (accessToken !== undefined) query.set('access_token', accessToken);
  const url = `${gatewayUrl}/${method.replaceAll('.', '/')}?${query.toString()}`;
  return send({ method: 'POST', url, headers: JSON_HEADERS, body, signed }, call);
}

function answerIn({ text }: Response): GatewayAnswer | undefined {
  return gatewayAnswer.safeParse(parseJsonOrUndefined(text)).data;
}

function needsPerson({ code, sub_code }: GatewayAnswer): boolean {
  return code === CODE.badCredentials || NOT_AUTHORIZED.test(sub_code);
}

function readCallbackAnswer(response: Response): CallbackAnswer {
  const answer = answerIn(response);
  if (!answer) return undelivered(response);
  const { text: message, retryAfterMs } = response;
  if (answer.code === CODE.success && takenResult.safeParse(answer.data).success)
    return { status: 'delivered' };
  if (EXPIRED_TOKEN.test(answer.sub_code)) return { status: 'unavailable', isTokenExpired: true, message };
  if (needsPerson(answer)) return { status: 'unavailable', message };
  if (answer.code === CODE.slowDown)
    return { status: 'rejected', message, retryAfterMs: retryAfterMs ?? SLOW_DOWN_MS };
  return { status: answer.code === CODE.systemError ? 'unknown' : 'rejected', message, retryAfterMs };
}

function readTokenAnswer(response: Response | NoResponse): TokenAnswer {
  if (response.status !== 'answered') return response;
  const answer = answerIn(response);
  if (answer && answer.code !== CODE.success)
    return { status: needsPerson(answer) ? 'refused' : 'unknown', message: response.text };
  const { data: issued } = issuedToken.safeParse(answer?.data);
  // The text is not quoted, since it may hold a token.
  if (!issued)
    return { status: 'unknown', message: `HTTP ${response.httpStatus}, with no token that can be read` };
  // The refresh token's end is left out: a shop's own app gets a new one without a person.
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = issued;
  return { status: 'issued', token: { accessToken, refreshToken, expiresAt: Date.now() + seconds * 1000 } };
}
