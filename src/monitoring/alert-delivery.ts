import { randomUUID } from 'node:crypto';
import type { Redactor } from '../logging/redaction.js';
import { newTraceparent, traceIdFrom } from '../logging/trace.js';
import { JSON_HEADERS, send, unexplained, type CallLimits } from '../wire/outbound.js';
import { webhookHeaders } from '../wire/signatures.js';
import type { Alert } from './alert-rules.js';
import type { AlertSettings } from './alert-settings.js';
import { CHAT_ROBOTS, codeIn, packLines, type ChatRobot } from './chat-robots.js';

export const ALERT_TIMEOUT_MS = 10_000;
/** 12 messages a minute. The strictest robots take 20, and DingTalk blocks one that gets more. */
const ROBOT_GAP_MS = 5000;
export const LONGEST_BACKOFF_MS = 60_000;

/** How the latest post went, and how long the next must wait. */
export interface Delivery {
  at: number;
  waitMs: number;
  failure?: { message: string; since: number; attempts: number; isTextRefused: boolean };
}

interface Posted {
  /** How many of the alerts, from the first on, were taken. */
  count: number;
  waitMs: number;
  refusal?: { message: string; isTextRefused?: boolean };
}

export function mustWait(last: Delivery | undefined, now: number): boolean {
  // If the clock was set back, the wait is over rather than longer.
  return last !== undefined && now >= last.at && now < last.at + last.waitMs;
}

/** Makes one request. `unsent` are the alerts that were refused, or did not fit into it. */
export async function deliver(
  alerts: Alert[],
  { settings, redactor }: { settings: AlertSettings; redactor: Redactor },
  last: Delivery | undefined,
  now: number,
): Promise<{ delivery: Delivery; unsent: Alert[] }> {
  const call = {
    deadlineAt: Date.now() + ALERT_TIMEOUT_MS,
    traceparent: newTraceparent(traceIdFrom(undefined)),
  };
  const { since = now, attempts = 0, isTextRefused = false } = last?.failure ?? {};
  const lines = alerts.map((alert) => lineOf(isTextRefused ? withoutQuotes(alert) : alert, settings));
  const { count, waitMs, refusal } = await (settings.format === 'json'
    ? postJson(alerts, lines, settings, call)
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

function lineOf({ state, text }: Alert, { keyword }: AlertSettings): string {
  return `${keyword === undefined ? '' : `${keyword} `}[budan] ${state === 'resolved' ? 'Resolved: ' : ''}${text}`;
}

/** One supplier's words that a robot will not show, such as a link, must not hold up every alert. */
function withoutQuotes(alert: Alert): Alert {
  return { ...alert, text: `${alert.key}. See \`budan status\`.` };
}

async function postToRobot(
  robot: ChatRobot,
  lines: string[],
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
  alerts: Alert[],
  lines: string[],
  { webhookUrl: url, signingSecret: secret }: AlertSettings,
  call: CallLimits,
): Promise<Posted> {
  const body = JSON.stringify({
    type: 'budan.alerts',
    timestamp: new Date().toISOString(),
    text: lines.join('\n'),
    data: { alerts },
  });
  const signature = secret === undefined ? {} : webhookHeaders(secret, randomUUID(), body, Date.now());
  const response = await send(
    { method: 'POST', url, headers: { ...signature, ...JSON_HEADERS }, body },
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
