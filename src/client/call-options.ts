import { BudanError } from './errors.js';
import { isRetryPolicy, type RetryPolicy } from './retry-policy.js';

export interface CallOptions<This, Args extends unknown[], Result> {
  /** Whom the call is to or from. */
  provider: string;
  /** With `provider`, names the function that a re-push runs. Keep it stable. */
  operation: string;
  /** By default `out`. */
  direction?: 'in' | 'out';
  description?: string | ((...args: Args) => string);
  /** Names of fields, at any depth and in any letter case, and positions of arguments, from 0. Those named like secrets need no listing. */
  redact?: (string | number)[];
  /** By default, whatever is not thrown is a success, except an HTTP answer with a status from 400 up. */
  isSuccess?: (result: Result) => boolean | Promise<boolean>;
  /** Retry without waiting for a person. Only for a call that is safe to repeat. */
  automatic?: boolean;
  /** Its `maxRetries` caps automatic retries and re-pushes together. */
  retry?: RetryPolicy;
  /** The `this` of a retry or re-push. */
  target?: (...args: Args) => This;
  /** For arguments that are not plain data: gives plain data to keep in their place. */
  save?: (...args: Args) => unknown;
  /** Gives the arguments back from what `save` gave. */
  restore?: (saved: never) => [Args] extends [never[]] ? unknown[] : [...Args];
  /** Runs after each retry or re-push, in place of the caller who is no longer there. */
  onResult?: (this: This, outcome: RepushOutcome<Result>, ...args: Args) => unknown;
}

export type RepushOutcome<Result> =
  | { succeeded: true; result: Result }
  /** It has a result if the function returned one. */
  | { succeeded: false; error: unknown; result?: Result };

const isText = (value: unknown): boolean => typeof value === 'string';
const isName = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
const isFunction = (value: unknown): boolean => typeof value === 'function';

const CHECKS: Record<
  keyof CallOptions<never, [], never>,
  [isValid: (value: unknown) => boolean, expected: string]
> = {
  provider: [isName, 'a name'],
  operation: [isName, 'a name'],
  direction: [(value) => value === 'in' || value === 'out', '"in" or "out"'],
  description: [(value) => isText(value) || isFunction(value), 'text or a function'],
  redact: [
    (value) => Array.isArray(value) && value.every((item) => isName(item) || Number.isInteger(item)),
    'a list of names and positions',
  ],
  isSuccess: [isFunction, 'a function'],
  automatic: [(value) => typeof value === 'boolean', 'true or false'],
  retry: [isRetryPolicy, 'a policy such as { delay: "10s", maxRetries: 3 }'],
  target: [isFunction, 'a function'],
  save: [isFunction, 'a function'],
  restore: [isFunction, 'a function'],
  onResult: [isFunction, 'a function'],
};

/** At the start, since a misspelt `redact` would leak, and a bad policy would cost a record. */
export function checkedOptions(given: object): CallOptions<unknown, unknown[], unknown> {
  const options = given as CallOptions<unknown, unknown[], unknown>;
  if (!options.provider || !options.operation)
    throw new BudanError('a recorded call needs a provider and an operation');
  if (!options.save !== !options.restore) throw new BudanError('`save` and `restore` go together');
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(CHECKS, name)) throw new BudanError(`${name} is not an option of a recorded call`);
    const [isValid, expected] = CHECKS[name as keyof typeof CHECKS];
    if (value !== undefined && !isValid(value)) throw new BudanError(`${name} must be ${expected}`);
  }
  return options;
}
