// What makes a description unsafe or unusable, although each of its settings is valid alone.
import { isSecretName } from '../../../lib/logging/named-secrets.js';
import { answerProblems, queryProblems, shadowedRules } from './answer-problems.js';
import { listProblems } from './list-problems.js';
import { isUnknownInNotification } from './notification.js';
import { headerNamed, namesSentBy } from './request.js';
import type { Description, NotificationDescription, RequestDescription } from './schema.js';
import { IN_A_PAIR, OF_BODY, REQUEST_LINE, signRuleOf, WHOLE_MESSAGE, type SignRule } from './sign-rule.js';
import { malformedIn, namesIn, textsIn, type FieldTemplate } from './template.js';
import { isOfDay, isOfMoment, isOfOrder, isOfPage, secretNamed, valueNames, type Topic } from './values.js';

/** A value that is filled into these would not be escaped. */
const HAND_WRITTEN_MARKUP = /^\s*(?:\{\s*"|\[\s*["{]|<[?\w])/;

const TOPICS: Partial<Record<string, keyof Topic>> = { charge: 'order', query: 'order', list: 'page' };

/** Each begins with the name of a setting. */
export function* problemsIn(description: Description): Iterable<string> {
  const { charge, query, balance, list, notification, secrets } = description;
  for (const name of Object.keys(secrets)) {
    if (
      ['secret', ...WHOLE_MESSAGE].includes(name) ||
      [isOfOrder, isOfMoment, isOfDay, isOfPage].some((has) => has(name))
    )
      yield `secrets.${name} must have another name, since {${name}} means something else`;
  }
  for (const [name, call] of Object.entries({ charge, query, balance, list })) {
    if (call) yield* within(name, requestProblems(description, call, TOPICS[name]));
  }
  yield* within('charge', answerProblems(charge.answers));
  if (query) yield* within('query', [...answerProblems(query.answers), ...queryProblems(query.answers)]);
  if (!query && !charge.answers.some(({ is }) => is === 'charged'))
    yield 'query is required, since no answer to the charge is read as charged';
  if (query && charge.cards && !query.cards)
    yield 'query.cards is required, or paid cards could not be fetched after the answer to the charge was lost';
  if (balance && !balance.balanceYuan === !balance.balanceFen)
    yield 'balance must have either balanceYuan or balanceFen';
  if (list) yield* within('list', listProblems(description, list));
  if (notification) yield* within('notification', notificationProblems(description, notification));
}

function within(setting: string, problems: Iterable<string>): string[] {
  return [...new Set(problems)].map((problem) => setting + problem);
}

function* requestProblems(
  description: Description,
  call: RequestDescription,
  topic: keyof Topic | undefined,
): Iterable<string> {
  const hasOrder = topic === 'order';
  const values = valueNames(description, topic);
  const isValue = (name: string): boolean => values.includes(name) || (hasOrder && isOfOrder(name));
  const fields = { ...description.fields, ...call.fields };
  const names = namesSentBy(description, call);
  for (const name of names)
    if (!isValue(name)) yield ` names {${name}}, which is not a value that it has; it has ${listed(values)}`;
  const written = Object.entries({ ...fields, ...description.headers, ...call.headers });
  for (const [name, template] of [['path', call.path] as const, ...written])
    if (!isSecretName(name)) yield* placeholderProblems('', template);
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
    if (!isSent && !isValue(name) && ![...WHOLE_MESSAGE, ...REQUEST_LINE].includes(name))
      yield ` signs {${name}}, which is not one of its fields; a call may have a sign.text of its own. It can sign ${listed([...Object.keys(fields), ...WHOLE_MESSAGE, ...REQUEST_LINE, 'header.NAME', ...values])}`;
  }
}

function listed(names: string[]): string {
  return names.map((name) => `{${name}}`).join(', ');
}

function* placeholderProblems(setting: string, template: FieldTemplate): Iterable<string> {
  for (const part of malformedIn(template))
    yield `${setting} has ${part}, which would be sent or signed as written. Only a name may stand in braces; in sign.text, a digest of the body is {bodyMd5} or {bodySha256}`;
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
  for (const setting of ['text', 'pair', 'join'] as const) {
    yield* placeholderProblems(`.sign.${setting}`, rule[setting]);
    if (/\\[nrt]/.test(rule[setting]))
      yield `.sign.${setting} has a backslash and a letter; for \\n to be a line break, put the text in double quotes`;
  }
  const isKeyed = rule.digest.startsWith('hmac-');
  if (!description.secret && (isKeyed || namesIn(rule.text).includes('secret')))
    yield ' is signed with secret, which is not set';
  else if (!isKeyed && rule.text && !namesIn(rule.text).some((name) => isSecretPart(name, description)))
    yield '.sign.text names no secret, so anybody could make the signature';
  for (const name of namesIn(rule.pair)) {
    if (!IN_A_PAIR.includes(name)) yield `.sign.pair may name only ${listed(IN_A_PAIR)}`;
  }
}

function isSecretPart(name: string, description: Description): boolean {
  return secretNamed(description, name) !== undefined;
}

function* notificationProblems(
  description: Description,
  { sign, answers, path }: NotificationDescription,
): Iterable<string> {
  const rule = signRuleOf(description, sign);
  if (rule) yield* signProblems(description, rule);
  else if (sign !== null) yield '.sign is required; write none if the vendor does not sign it';
  else if (answers.length > 0) yield '.answers cannot be believed without a signature';
  yield* shadowedRules(answers);
  for (const name of namesIn(rule?.text ?? '')) {
    if (rule?.field && OF_BODY.includes(name))
      yield `.sign.text cannot name {${name}} if the signature is a field of that body; use {sorted} or {sortedJson}`;
    if (isUnknownInNotification(name, description, { sign, path }))
      yield name === 'path'
        ? '.path is required to check {path}; give the path of the address that the vendor calls'
        : `.sign.text names {${name}}, which budan cannot know in a notification; name the vendor's field, as in {field.NAME}, or {header.NAME}`;
  }
}
