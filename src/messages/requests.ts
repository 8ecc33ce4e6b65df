// The bodies that apps send.
import { z } from 'zod';
import { writtenPolicy } from '../config/retry-policy.js';
import { identifier, oneOf, oneOrMany, requiredOr, switchedOn, wholeNumber } from '../input/fields.js';
import { RawJson } from '../input/raw-json.js';
import { durationMs } from '../time/duration.js';
import { label } from './message.js';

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
