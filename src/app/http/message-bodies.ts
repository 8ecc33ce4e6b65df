// The bodies that apps send, and those of the answers.
import { z } from 'zod';
import { writtenPolicy } from '../../adapters/settings/retry-policy.js';
import { label } from '../../domain/messages/message.js';
import { durationMs } from '../../lib/input/durations.js';
import { identifier, oneOf, oneOrMany, requiredOr, switchedOn, wholeNumber } from '../../lib/input/fields.js';
import { RawJson } from '../../lib/input/raw-json.js';

const MAX_WAIT_MS = 60_000;
const POLICY_NAMES: Record<string, object> = {
  none: { maxRetries: 0 },
  unlimited: { maxRetries: 'unlimited' },
};

/** The members that are kept as they were written, and not read. */
export const RAW_MEMBERS = ['payload', 'result'];

const json = z.instanceof(RawJson, { error: 'is required' });
const text = z.string(requiredOr('must be text'));
const retry = z.preprocess(
  (value) => (typeof value === 'string' && Object.hasOwn(POLICY_NAMES, value) ? POLICY_NAMES[value] : value),
  z.looseObject({}, 'must be "none", "unlimited" or a policy').pipe(writtenPolicy),
);
const receipt = text.max(200, 'is too long to be a receipt');

const message = {
  id: identifier,
  topic: label,
  payload: json,
  instance: label.optional(),
  retry: retry.optional(),
};

export const sendBody = z.strictObject({
  ...message,
  to: identifier.optional(),
  delay: durationMs.optional(),
});

export const recordBody = z
  .strictObject({
    ...message,
    provider: identifier,
    direction: oneOf('in', 'out'),
    operation: identifier,
    description: text.optional(),
    durationMs: wholeNumber(0, Number.MAX_SAFE_INTEGER),
    automatic: switchedOn,
    result: json.optional(),
    error: text.optional(),
  })
  .refine(({ result, error }) => result === undefined || error === undefined, {
    path: ['result'],
    error: 'cannot be combined with error',
  });

export const pullBody = z.strictObject({
  max: wholeNumber(1, 100).default(1),
  wait: durationMs.refine((ms) => ms <= MAX_WAIT_MS, 'must be at most 60s').default(0),
  instance: label.optional(),
  topics: oneOrMany(label).optional(),
});

export const confirmBody = z.strictObject({ receipt, result: json.optional() });
export const failBody = z.strictObject({ receipt, error: text, park: switchedOn });
export const extendBody = z.strictObject({ receipt });

export const sentAnswer = z.object({ id: text, recipients: z.array(text) });

export const leaseAnswer = z.object({ leaseExpiresAt: z.int(), leaseMs: z.int() });

const delivery = leaseAnswer.extend({
  ...{ id: text, from: text, to: text, topic: text, payload: z.unknown(), receipt: text, attempt: z.int() },
  resends: z.int().optional().describe('How often a person has resent it after it was confirmed'),
});

export const pullAnswer = z.object({ messages: z.array(delivery) });
