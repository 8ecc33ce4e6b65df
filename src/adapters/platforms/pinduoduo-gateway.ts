// The calls that budan makes to Pinduoduo.
import { z } from 'zod';
import type { TokenAnswer } from '../../domain/credentials/access-token.js';
import type { CallbackAnswer, CredentialsAnswer, OrderResult } from '../../domain/orders/platform.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { FORM_HEADERS, type FormFields } from '../../lib/http/inbound.js';
import { pinduoduoGatewaySignature } from '../../lib/http/vendor-signatures.js';
import { numberAsText, wholeNumber } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { send, unexplained, type NoResponse, type Response } from '../http-client/outbound.js';
import { undelivered } from './platform-type.js';

interface Application {
  gatewayUrl: string;
  clientId: string;
  clientSecret: string;
}

const SLOW_DOWN_MS = 1000;
const SLOW_DOWN_CODES = [52101, 70031];
const EXPIRED_TOKEN_CODES = [10019, 10035];
const CREDENTIAL_CODES = [
  10014, 10016, 10018, 20004, 20005, 20031, 20032, 30000, 30001, 70032, 70034, 70035, 70036,
];
/** The application may not make this particular call. */
const NO_PERMISSION = 20031;
const REQUEST_CODES = [10000, 10001, 10017, 21001, 21002, 50001, 52004];

const seconds = wholeNumber(1, 1e12).optional().catch(undefined);

const gatewayAnswer = z.object({
  mobile_charge_notify_response: z.object({ success: z.boolean() }).optional(),
  mall_info_get_response: z.object({}).optional(),
  pop_auth_token_refresh_response: z
    .object({
      access_token: z.string().min(1),
      refresh_token: z.string().min(1).optional().catch(undefined),
      ...{ expires_at: seconds, expires_in: seconds },
      ...{ refresh_token_expires_at: seconds, refresh_token_expires_in: seconds },
    })
    .optional(),
  error_response: z
    .object({ error_code: z.preprocess(numberAsText, z.string()).transform(Number) })
    .optional(),
});

export async function notify(
  application: Application,
  { orderId, outOrderId, succeeded }: OrderResult,
  accessToken: string,
  call: CallContext,
): Promise<CallbackAnswer> {
  const fields = {
    type: 'pdd.virtual.mobile.charge.notify',
    access_token: accessToken,
    order_sn: outOrderId,
    outer_order_sn: orderId,
    status: succeeded ? 'SUCCESS' : 'FAIL',
  };
  const response = await callGateway(application, fields, call);
  if (response.status !== 'answered') return response;

  const { mobile_charge_notify_response: answer, error_response: error } = readAnswer(response);
  if (error) return callbackError(error.error_code, response);
  if (!answer) return undelivered(response);
  return answer.success ? { status: 'delivered' } : { status: 'rejected', message: response.text };
}

export async function refreshAccessToken(
  application: Application,
  refreshToken: string | undefined,
  call: CallContext,
): Promise<TokenAnswer> {
  if (refreshToken === undefined) return { status: 'refused', message: 'there is no refresh token' };
  const fields = { type: 'pdd.pop.auth.token.refresh', refresh_token: refreshToken };
  const response = await callGateway(application, fields, call);
  if (response.status !== 'answered') return response;

  const { pop_auth_token_refresh_response: answer, error_response: error } = readAnswer(response);
  if (error) {
    const needsPerson = [...EXPIRED_TOKEN_CODES, ...CREDENTIAL_CODES].includes(error.error_code);
    return { status: needsPerson ? 'refused' : 'unknown', message: response.text };
  }
  if (!answer) return unexplained(response);
  const token = {
    accessToken: answer.access_token,
    expiresAt: expiryOf(answer.expires_at, answer.expires_in),
    refreshToken: answer.refresh_token,
    refreshExpiresAt: expiryOf(answer.refresh_token_expires_at, answer.refresh_token_expires_in),
  };
  return { status: 'issued', token };
}

/** Asks for the shop's name, which takes the same credentials as a callback. */
export async function checkCredentials(
  application: Application,
  accessToken: string,
  call: CallContext,
): Promise<CredentialsAnswer> {
  const response = await callGateway(
    application,
    { type: 'pdd.mall.info.get', access_token: accessToken },
    call,
  );
  if (response.status !== 'answered') return { areAccepted: false, message: response.message };
  const { mall_info_get_response: answer, error_response: error } = readAnswer(response);
  const areAccepted = answer !== undefined || error?.error_code === NO_PERMISSION;
  return { areAccepted, message: unexplained(response).message };
}

function callGateway(
  { gatewayUrl, clientId, clientSecret }: Application,
  fields: FormFields,
  call: CallContext,
): Promise<Response | NoResponse> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const parameters = { ...fields, client_id: clientId, data_type: 'JSON', timestamp };
  const sign = pinduoduoGatewaySignature(parameters, clientSecret);
  const body = new URLSearchParams({ ...parameters, sign }).toString();
  return send({ method: 'POST', url: gatewayUrl, headers: FORM_HEADERS, body }, call);
}

function readAnswer({ text }: Response): z.output<typeof gatewayAnswer> {
  return gatewayAnswer.safeParse(parseJsonOrUndefined(text)).data ?? {};
}

function callbackError(code: number, { text: message, retryAfterMs }: Response): CallbackAnswer {
  if (EXPIRED_TOKEN_CODES.includes(code)) return { status: 'unavailable', message, isTokenExpired: true };
  if (CREDENTIAL_CODES.includes(code)) return { status: 'unavailable', message };
  if (SLOW_DOWN_CODES.includes(code))
    return { status: 'rejected', message, retryAfterMs: retryAfterMs ?? SLOW_DOWN_MS };
  return { status: REQUEST_CODES.includes(code) ? 'rejected' : 'unknown', message, retryAfterMs };
}

function expiryOf(unixSeconds: number | undefined, leftSeconds: number | undefined): number | undefined {
  if (unixSeconds !== undefined) return unixSeconds * 1000;
  return leftSeconds === undefined ? undefined : Date.now() + leftSeconds * 1000;
}
