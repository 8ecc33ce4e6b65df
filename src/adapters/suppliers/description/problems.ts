// What makes a description unsafe or unusable, although each of its settings is valid alone.
import { HTTP_STATUS } from './answers.js';
import { READINGS } from './readings.js';
import { headerNamed } from './request.js';
import type {
  AnswerRule,
  Condition,
  Description,
  NotificationDescription,
  RequestDescription,
} from './schema.js';
import { IN_A_PAIR, signRuleOf, WHOLE_MESSAGE, type SignRule } from './sign-rule.js';
import { namesIn, textsIn, type FieldTemplate } from './template.js';
import { isOfMoment, isOfOrder, secretNamed } from './values.js';

/** A value that is filled into these would not be escaped. */
const HAND_WRITTEN_MARKUP = /^\s*(?:\{\s*"|\[\s*["{]|<[?\w])/;

/** Each begins with the name of a setting. */
export function* problemsIn(description: Description): Iterable<string> {
  const { charge, query, balance, notification, secrets } = description;
  for (const name of Object.keys(secrets)) {
    if (['secret', ...WHOLE_MESSAGE].includes(name) || isOfOrder(name) || isOfMoment(name))
      yield `secrets.${name} must have another name, since {${name}} means something else`;
  }
  for (const [name, call] of Object.entries({ charge, query, balance })) {
    if (call) yield* within(name, requestProblems(description, call, name !== 'balance'));
  }
  yield* within('charge', answerProblems(charge.answers));
  if (query) yield* within('query', [...answerProblems(query.answers), ...queryProblems(query.answers)]);
  if (!query && !charge.answers.some(({ is }) => is === 'charged'))
    yield 'query is required, since no answer to the charge is read as charged';
  if (balance && !balance.balanceYuan === !balance.balanceFen)
    yield 'balance must have either balanceYuan or balanceFen';
  if (notification) yield* within('notification', notificationProblems(description, notification));
}

/** The names that a call puts into its request. */
export function namesSentBy({ fields, headers }: Description, call: RequestDescription): string[] {
  return namesIn([call.path, { ...fields, ...call.fields }, { ...headers, ...call.headers }]);
}

function within(setting: string, problems: Iterable<string>): string[] {
  return [...new Set(problems)].map((problem) => setting + problem);
}

function* requestProblems(
  description: Description,
  call: RequestDescription,
  hasOrder: boolean,
): Iterable<string> {
  const isValue = (name: string): boolean =>
    isOfMoment(name) || secretNamed(description, name) !== undefined || (hasOrder && isOfOrder(name));
  const fields = { ...description.fields, ...call.fields };
  const names = namesSentBy(description, call);
  for (const name of names) if (!isValue(name)) yield ` names {${name}}, which is not a value that it has`;
  if (hasOrder && !names.includes('requestId'))
    yield ' must send {requestId}, or budan could not tell which request an answer is about';
  if (textsIn(fields).some((text) => HAND_WRITTEN_MARKUP.test(text) && namesIn(text).length > 0))
    yield '.fields has JSON or XML written as text; write JSON as nested fields, so that its values are encoded';
  for (const path of call.numbers)
    if (!hasField(fields, path)) yield `.numbers names ${path}, which is not a field`;

  const rule = signRuleOf(description, call.sign);
  if (!rule) return;
  yield* signProblems(description, rule);
  const headers = Object.keys({ ...description.headers, ...call.headers }).map((name) => name.toLowerCase());
  for (const name of namesIn(rule.text)) {
    const isSent = Object.hasOwn(fields, name) || headers.includes(headerNamed(name) ?? '');
    if (!isSent && !isValue(name) && !WHOLE_MESSAGE.includes(name))
      yield ` signs {${name}}, which is not one of its fields; a call may have a sign.text of its own`;
  }
}

function hasField(fields: FieldTemplate | undefined, path: string): boolean {
  if (Array.isArray(fields)) return fields.some((item) => hasField(item, path));
  if (path === '' || typeof fields !== 'object') return path === '' && typeof fields === 'string';
  const [name = '', ...rest] = path.split('.');
  return hasField(fields[name], rest.join('.'));
}

function* signProblems(description: Description, rule: SignRule): Iterable<string> {
  if (!rule.field === !rule.header) yield '.sign must have either field or header';
  if (rule.text === '') yield '.sign.text is required';
  const isKeyed = rule.digest.startsWith('hmac-');
  if (!description.secret && (isKeyed || namesIn(rule.text).includes('secret')))
    yield ' is signed with secret, which is not set';
  else if (!isKeyed && rule.text && !namesIn(rule.text).some((name) => isSecretPart(name, description)))
    yield '.sign.text names no secret, so anybody could make the signature';
  for (const name of namesIn(rule.pair)) {
    if (!IN_A_PAIR.includes(name))
      yield `.sign.pair may name only ${IN_A_PAIR.map((part) => `{${part}}`).join(', ')}`;
  }
}

function isSecretPart(name: string, description: Description): boolean {
  return secretNamed(description, name) !== undefined;
}

function* notificationProblems(
  description: Description,
  { sign, answers }: NotificationDescription,
): Iterable<string> {
  const rule = signRuleOf(description, sign);
  if (rule) yield* signProblems(description, rule);
  else if (sign !== null) yield '.sign is required; write none if the vendor does not sign it';
  else if (answers.length > 0) yield '.answers cannot be believed without a signature';
  if (rule?.field && namesIn(rule.text).includes('body'))
    yield '.sign.text cannot name {body} if the signature is a field of that body; use {sorted} or {sortedJson}';
}

function* answerProblems(rules: AnswerRule[]): Iterable<string> {
  for (const [index, { when, is }] of rules.entries()) {
    const statuses = when[HTTP_STATUS] ?? [];
    const isVerdict = READINGS[is].status !== 'unknown';
    if (
      isVerdict &&
      !(Array.isArray(statuses) && statuses.every((status) => /^[234]\d\d$/.test(status) && status !== '408'))
    )
      yield `.answers: rule ${index + 1} reads a server error or a time-out as ${is}, but the request may have run`;
  }
}

/** An error of the query is unknown. So a decline must be an answer that worked, as a charge is, with another state. */
function* queryProblems(rules: AnswerRule[]): Iterable<string> {
  const successes = rules.filter(({ is }) => is === 'charged');
  if (successes.length === 0) yield '.answers must have a rule for charged';
  for (const [index, rule] of rules.entries()) {
    if (
      READINGS[rule.is].status === 'declined' &&
      !successes.some((charged) => differsInState(rule, charged))
    )
      yield (
        `.answers: rule ${index + 1} could read an error of the query as ${rule.is}. Like the rule for charged, ` +
        `it must say that the query worked, such as code: 0 (or ${HTTP_STATUS}: 200, if errors have other statuses), ` +
        'and differ from that rule in one field, the state of the order'
      );
  }
}

function differsInState(decline: AnswerRule, charged: AnswerRule): boolean {
  const overlaps = Object.entries(charged.when).flatMap(([path, condition]) => {
    const own = decline.when[path];
    if (!own) return [];
    const overlap = overlapOf(own, condition);
    return path === HTTP_STATUS && overlap === 'none' ? 'part' : overlap;
  });
  const count = (kind: Overlap): number => overlaps.filter((overlap) => overlap === kind).length;
  return count('all') > 0 && count('none') === 1 && count('part') === 0;
}

type Overlap = 'all' | 'part' | 'none';

/** How many of the first's values the second has too. */
function overlapOf(first: Condition, second: Condition): Overlap {
  if (!Array.isArray(first) || !Array.isArray(second)) return 'part';
  const shared = first.filter((value) => second.includes(value)).length;
  return shared === first.length ? 'all' : shared === 0 ? 'none' : 'part';
}
