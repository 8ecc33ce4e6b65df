// Rules that would misread an answer, or never be reached.
import { HTTP_STATUS, meets } from './answers.js';
import { READINGS } from './readings.js';
import type { AnswerRule, Condition, Conditions } from './schema.js';

const ORDINARY_STATUS = /^2\d\d$/;
const LEAVES_OPEN = ['pending', 'unknown'];
/** 408 and 499 are time-outs. */
const ANSWERED_STATUS = /^(?!408|499)[234]\d\d$/;
const REDIRECT = /^3\d\d$/;
/** A conflict may be with an earlier copy of the request, and a 429 may come after the request was taken. */
const INCONCLUSIVE_STATUSES = ['409', '429'];

export function* answerProblems(rules: AnswerRule[]): Iterable<string> {
  for (const [index, rule] of rules.entries()) {
    const problem = problemWithStatuses(rule);
    if (problem) yield `.answers: rule ${index + 1} ${problem}`;
  }
  yield* shadowedRules(rules);
}

function problemWithStatuses({ when, is }: AnswerRule): string | undefined {
  const { status: outcome } = READINGS[is];
  const statuses = when[HTTP_STATUS];
  if (!statuses || outcome === 'unknown') return undefined;
  if (!Array.isArray(statuses) || !statuses.every((status) => ANSWERED_STATUS.test(status)))
    return `reads a server error or a time-out as ${is}, but the request may have run`;
  if (LEAVES_OPEN.includes(outcome)) return undefined;
  if (statuses.some((status) => REDIRECT.test(status)))
    return `reads a redirect as ${is}, but that does not say whether the request ran`;

  if (Object.keys(when).some((path) => path !== HTTP_STATUS)) return undefined;
  if (statuses.some((status) => ORDINARY_STATUS.test(status)))
    return `would read a broken answer or a firewall's page as ${is}; name a field of the answer too`;
  const inconclusive = statuses.find((status) => INCONCLUSIVE_STATUSES.includes(status));
  return (
    inconclusive &&
    `reads any ${inconclusive} as ${is}, but that does not say whether the request ran; name a field of the answer too`
  );
}

export function* shadowedRules(
  rules: { when: Conditions; is: string }[],
  setting = 'answers',
): Iterable<string> {
  for (const [index, rule] of rules.entries()) {
    for (const [earlierIndex, earlier] of rules.slice(0, index).entries()) {
      const [name, earlierName] = [`rule ${index + 1}`, `rule ${earlierIndex + 1}`];
      const shadow = shadowOf(earlier.when, rule.when);
      if (shadow === 'all')
        yield `.${setting}: ${name} is never used, since ${earlierName} holds first; put the narrower rule first`;
      else if (shadow === 'part' && earlier.is !== rule.is)
        yield `.${setting}: ${name} reads as ${rule.is} a value that ${earlierName} reads as ${earlier.is} first; list each value under one reading, or put the narrower rule first`;
    }
  }
}

/** How many of the cases that the later rule lists are sure to be taken by the earlier one. */
function shadowOf(earlier: Conditions, later: Conditions): Overlap {
  const listed: Conditions = { [HTTP_STATUS]: ['200'], ...later };
  const overlaps = [...new Set([HTTP_STATUS, ...Object.keys(earlier)])].map((path) => {
    const [wide, narrow] = [earlier[path], listed[path]];
    if (!narrow || (Array.isArray(wide) && !Array.isArray(narrow))) return 'none';
    return shareOf(valuesOf(narrow), (value) => (wide ? meets(value, wide) : ORDINARY_STATUS.test(value)));
  });
  return overlaps.includes('none') ? 'none' : overlaps.includes('part') ? 'part' : 'all';
}

function valuesOf(condition: Condition): string[] {
  return Array.isArray(condition) ? condition : condition.contains;
}

/** An error of the query is unknown. So a decline must be an answer that worked, as a charge is, with another state. */
export function* queryProblems(rules: AnswerRule[]): Iterable<string> {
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
        'name every field of that rule, and differ from it in one, the state of the order'
      );
  }
}

function differsInState(decline: AnswerRule, charged: AnswerRule): boolean {
  const overlaps = Object.entries(charged.when).map(([path, condition]) => {
    const own = decline.when[path];
    if (!own) return 'part';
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
  return shareOf(first, (value) => second.includes(value));
}

function shareOf(values: string[], isShared: (value: string) => boolean): Overlap {
  return values.every(isShared) ? 'all' : values.some(isShared) ? 'part' : 'none';
}
