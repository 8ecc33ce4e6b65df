import { z } from 'zod';
import { durationMs, timerMs } from '../../lib/input/durations.js';
import { wholeNumber } from '../../lib/input/fields.js';
import { decimal, httpUrl, keyword, proxyUrl, section, text } from '../../lib/input/setting-fields.js';
import { keyOfSigningSecret, signingSecret } from '../http-client/webhook.js';
import { formatOfUrl } from './chat-robots.js';

/** A shorter part of a URL, such as `alerts`, is a word and no key. */
const SHORTEST_KEY = 10;

const count = wholeNumber(1, 1_000_000_000);

const thresholds = z.strictObject({
  window: timerMs.prefault('10m'),
  oldOrders: section(z.strictObject({ after: durationMs.prefault('15m') })),
  supplierFailures: section(
    z.strictObject({ percent: decimal(0, 100).default(20), atLeast: count.default(5) }),
  ),
  deadlineFailures: section(z.strictObject({ atLeast: count.default(1) })),
});

type WrittenThresholds = z.output<typeof thresholds>;
export type Thresholds = Omit<WrittenThresholds, 'window' | 'oldOrders'> & {
  windowMs: number;
  oldAfterMs: number;
};

function thresholdsOf({
  window,
  oldOrders,
  supplierFailures,
  deadlineFailures,
}: WrittenThresholds): Thresholds {
  return { windowMs: window, oldAfterMs: oldOrders.after, supplierFailures, deadlineFailures };
}

/** The overview goes by these where no webhook is set. */
export const DEFAULT_THRESHOLDS = thresholdsOf(thresholds.parse({}));

export const alertSettings = z
  .strictObject({
    webhookUrl: httpUrl,
    format: keyword('dingtalk', 'wecom', 'feishu', 'json').optional(),
    signingSecret: text.optional(),
    keyword: text.max(64, 'must be at most 64 characters').optional(),
    proxy: proxyUrl.optional(),
    groupFor: durationMs.prefault('10m'),
    repeatAfter: durationMs.prefault('4h'),
    ...thresholds.shape,
  })
  .transform(({ format, groupFor, repeatAfter, window, oldOrders, ...rest }) => ({
    ...rest,
    ...thresholdsOf({ ...rest, window, oldOrders }),
    format: format ?? formatOfUrl(rest.webhookUrl),
    groupForMs: groupFor,
    repeatAfterMs: repeatAfter,
  }))
  .superRefine(({ format, signingSecret: secret }, context) => {
    const refuse = (message: string): void =>
      context.addIssue({ code: 'custom', path: ['signingSecret'], message });
    if (secret === undefined) return;
    if (format === 'wecom') refuse('must be left out, since a WeCom robot takes no signature');
    if (format === 'json')
      signingSecret.safeParse(secret).error?.issues.forEach(({ message }) => refuse(message));
  });
export type AlertSettings = z.output<typeof alertSettings>;

/** A chat's webhook has its key in the URL, and an answer may quote the key alone. */
export function alertSecrets({ webhookUrl, signingSecret: secret = '' }: AlertSettings): string[] {
  const { pathname, searchParams } = new URL(webhookUrl);
  const parts = [pathname.split('/').findLast(Boolean) ?? '', ...searchParams.values()];
  return [webhookUrl, keyOfSigningSecret(secret), ...parts.filter(({ length }) => length >= SHORTEST_KEY)];
}
