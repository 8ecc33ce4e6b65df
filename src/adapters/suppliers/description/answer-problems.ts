// Rules that would misread an answer, or never be reached.
import { HTTP_STATUS, meets } from './answers.js';
import { READINGS } from './readings.js';
import type { AnswerRule, Condition, Conditions } from './schema.js';

const ORDINARY_STATUS = /^2\d\d$/;
const LEAVES_OPEN = ['pending', 'unknown'];

export function* answerProblems(rules: AnswerRule[]): Iterable<string> {
  for (const [index, { when, is }] of rules.entries()) {
    const statuses = when[HTTP_STATUS] ?? [];
    const isVerdict = READINGS[is].status !== 'unknown';
    if (
      isVerdict &&
      !(Array.isArray(statuses) && statuses.every((status) => /^[234]\d\d$/.test(status) && status !== '408'))
    )
      yield `.answers: rule ${index + 1} reads a server error or a time-out as ${is}, but the request may have run`;
    const isByStatusAlone = Object.keys(when).every((path) => path === HTTP_STATUS);
    const isOrdinary = valuesOf(statuses).some((status) => ORDINARY_STATUS.test(status));
    if (isByStatusAlone && isOrdinary && !LEAVES_OPEN.includes(READINGS[is].status))
      yield `.answers: rule ${index + 1} would read a broken answer or a firewall's page as ${is}; name a field of the answer too`;
  }
  yield* shadowedRules(rules);
}

export function* shadowedRules(rules: AnswerRule[]): Iterable<string> {
  for (const [index, { when }] of rules.entries()) {
    const earlier = rules.slice(0, index).findIndex((rule) => shadows(rule.when, when));
    if (earlier >= 0)
      yield `.answers: rule ${index + 1} is never used, since rule ${earlier + 1} holds first; put the narrower rule first`;
  }
}

function shadows(earlier: Conditions, later: Conditions): boolean {
  const statuses = later[HTTP_STATUS] ?? [];
  const isOrdinary = valuesOf(statuses).every((status) => ORDINARY_STATUS.test(status));
  if (!earlier[HTTP_STATUS] && !isOrdinary) return false;
  return Object.entries(earlier).every(([path, wide]) => {
    const narrow = later[path];
    if (!narrow || (Array.isArray(wide) && !Array.isArray(narrow))) return false;
    return valuesOf(narrow).every((value) => meets(value, wide));
  });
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
  const shared = first.filter((value) => second.includes(value)).length;
  return shared === first.length ? 'all' : shared === 0 ? 'none' : 'part';
}
