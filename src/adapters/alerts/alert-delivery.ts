import { randomUUID } from 'node:crypto';
import type { Alert } from '../../domain/alerts/alert-rules.js';
import type { AlertDelivery } from '../../domain/alerts/alert-state.js';
import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { webhookHeaders } from '../../lib/http/signatures.js';
import type { Redactor } from '../../lib/logging/redaction.js';
import { newTraceparent, traceIdFrom } from '../../lib/logging/trace.js';
import { describeReason } from '../../lib/reasons/reason.js';
import type { Language } from '../../lib/reasons/terms.js';
import { send, unexplained, type CallLimits } from '../http-client/outbound.js';
import type { AlertSettings } from './alert-settings.js';
import { CHAT_ROBOTS, codeIn, packLines, withLink, type ChatRobot, type Line } from './chat-robots.js';

export const ALERT_TIMEOUT_MS = 10_000;
/** 12 messages a minute. The strictest robots take 20, and DingTalk blocks one that gets more. */
const ROBOT_GAP_MS = 5000;
export const LONGEST_BACKOFF_MS = 60_000;

interface Wording {
  language: Language;
  consoleUrl: string | undefined;
}

interface Posted {
  /** How many of the alerts, from the first on, were taken. */
  count: number;
  waitMs: number;
  refusal?: { message: string; isTextRefused?: boolean };
}

/** Makes one request. `unsent` are the alerts that were refused, or did not fit into it. */
export async function deliver(
  alerts: Alert[],
  { settings, redactor, ...wording }: Wording & { settings: AlertSettings; redactor: Redactor },
  last: AlertDelivery | undefined,
  now: number,
): Promise<{ delivery: AlertDelivery; unsent: Alert[] }> {
  const call = {
    deadlineAt: Date.now() + ALERT_TIMEOUT_MS,
    traceparent: newTraceparent(traceIdFrom(undefined)),
    proxy: settings.proxy,
  };
  const { since = now, attempts = 0, isTextRefused = false } = last?.failure ?? {};
  const lines = alerts.map((alert) =>
    isTextRefused
      ? { text: textOf(withoutQuotes(alert), settings, wording) }
      : { text: textOf(alert, settings, wording), link: linkOf(alert, wording) },
  );
  const { count, waitMs, refusal } = await (settings.format === 'json'
    ? postJson(
        alerts.map((alert) => alertView(alert, wording)),
        lines,
        settings,
        call,
      )
    : postToRobot(CHAT_ROBOTS[settings.format], lines, settings, call));
  const unsent = alerts.slice(count);
  if (!refusal) return { delivery: { at: now, waitMs }, unsent };

  const failure = {
    message: redactor.excerpt(refusal.message),
    since,
    attempts: attempts + 1,
    isTextRefused: isTextRefused || refusal.isTextRefused === true,
  };
  const backoffMs = Math.min(waitMs * 2 ** Math.min(attempts, 10), LONGEST_BACKOFF_MS);
  return { delivery: { at: now, waitMs: Math.max(waitMs, backoffMs), failure }, unsent };
}

export function alertView(alert: Alert, wording: Wording): object {
  const { key, kind, state, count, cause } = alert;
  const text = describeReason(cause, wording.language);
  return { key, kind, state, count, text, textCode: cause, url: linkOf(alert, wording) };
}

function linkOf({ page = '' }: Alert, { consoleUrl }: Wording): string | undefined {
  return consoleUrl && `${consoleUrl}/#/${page}`;
}

function textOf({ state, cause }: Alert, { keyword }: AlertSettings, { language }: Wording): string {
  const text = describeReason(state === 'resolved' ? { code: 'alert-resolved', cause } : cause, language);
  return `${keyword === undefined ? '' : `${keyword} `}[budan] ${text}`;
}

/** One supplier's words that a robot will not show, such as a link, must not hold up every alert. */
function withoutQuotes(alert: Alert): Alert {
  return { ...alert, cause: { code: 'alert-withheld', key: alert.key } };
}

async function postToRobot(
  robot: ChatRobot,
  lines: Line[],
  { webhookUrl, signingSecret: secret }: AlertSettings,
  call: CallLimits,
): Promise<Posted> {
  const { text, count } = packLines(lines, robot.maxTextBytes);
  const { url, body } = robot.request({ url: webhookUrl, secret, text, now: Date.now() });
  const response = await send(
    { method: 'POST', url, headers: JSON_HEADERS, body: JSON.stringify(body) },
    call,
  );
  if (response.status !== 'answered') return { count: 0, waitMs: ROBOT_GAP_MS, refusal: response };

  const code = codeIn(response.text, robot.codeFields) ?? NaN;
  if (code === 0) return { count, waitMs: ROBOT_GAP_MS };
  const isThrottled = response.httpStatus === 429 || robot.throttled.codes.includes(code);
  return {
    count: 0,
    waitMs: isThrottled ? robot.throttled.waitMs : ROBOT_GAP_MS,
    refusal: { message: unexplained(response).message, isTextRefused: robot.textRefused.includes(code) },
  };
}

async function postJson(
  alerts: object[],
  lines: Line[],
  { webhookUrl: url, signingSecret: secret }: AlertSettings,
  call: CallLimits,
): Promise<Posted> {
  const body = JSON.stringify({
    type: 'budan.alerts',
    timestamp: new Date().toISOString(),
    text: lines.map(withLink).join('\n'),
    data: { alerts },
  });
  const signature = secret === undefined ? {} : webhookHeaders(secret, randomUUID(), body, Date.now());
  const response = await send(
    { method: 'POST', url, headers: { ...signature, ...JSON_HEADERS }, body, isStatusEnough: true },
    call,
  );
  if (response.status !== 'answered') return { count: 0, waitMs: 0, refusal: response };

  const { message } = unexplained(response);
  if (response.httpStatus < 200 || response.httpStatus >= 300)
    return { count: 0, waitMs: 0, refusal: { message } };
  if (!isRobotError(response.text)) return { count: alerts.length, waitMs: 0 };
  return {
    count: 0,
    waitMs: ROBOT_GAP_MS,
    refusal: { message: `if this is a chat robot, set alerts.format: ${message}` },
  };
}

/** A robot behind a proxy cannot be told from its URL. Other receivers say `code: 1` or `code: 200` for success. */
function isRobotError(answer: string): boolean {
  const errcode = codeIn(answer, ['errcode']) ?? 0;
  const code = codeIn(answer, ['code']) ?? 0;
  return (errcode !== 0 && errcode !== 200) || code === 9499 || (code >= 19_000 && code < 19_100);
}
