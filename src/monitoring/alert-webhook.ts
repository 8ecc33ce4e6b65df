import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { httpUrl } from '../config/settings.js';
import { newTraceparent, traceIdFrom } from '../logging/trace.js';
import { durationMs } from '../time/duration.js';
import { unexplained } from '../wire/outbound.js';
import { postWebhook, signingSecret } from '../wire/webhook.js';
import type { Alert } from './alert-rules.js';

export const ALERT_TIMEOUT_MS = 10_000;

export const alertSettings = z
  .strictObject({
    webhookUrl: httpUrl,
    signingSecret: signingSecret.optional(),
    groupFor: durationMs.prefault('10m'),
    repeatAfter: durationMs.prefault('4h'),
  })
  .transform(({ groupFor, repeatAfter, ...rest }) => ({
    ...rest,
    groupForMs: groupFor,
    repeatAfterMs: repeatAfter,
  }));
export type AlertSettings = z.output<typeof alertSettings>;

/** All in one request. Resolves to why it was not taken, if it was not. */
export async function postAlerts(
  alerts: Alert[],
  { webhookUrl: url, signingSecret: secret }: AlertSettings,
): Promise<string | undefined> {
  const body = JSON.stringify({
    type: 'budan.alerts',
    timestamp: new Date().toISOString(),
    text: alerts
      .map(({ state, text }) => `[budan] ${state === 'resolved' ? 'Resolved: ' : ''}${text}`)
      .join('\n'),
    data: { alerts },
  });
  const call = {
    deadlineAt: Date.now() + ALERT_TIMEOUT_MS,
    traceparent: newTraceparent(traceIdFrom(undefined)),
  };
  const response = await postWebhook({ url, secret, id: randomUUID(), body }, call);
  if (response.status === 'delivered') return undefined;
  return (response.status === 'answered' ? unexplained(response) : response).message;
}
