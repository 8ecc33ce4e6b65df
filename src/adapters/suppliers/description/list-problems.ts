// What would make a description take a part of a day's orders, or those of other days, for the day.
import { shadowedRules } from './answer-problems.js';
import { namesSentBy } from './request.js';
import type { Description, ListDescription } from './schema.js';
import { isOfDay, isOfPage } from './values.js';

export function* listProblems(description: Description, list: ListDescription): Iterable<string> {
  const names = namesSentBy(description, list);
  if (list.paged && !names.some(isOfPage))
    yield ' must send {page}, {pageIndex} or {offset}; write paged: false if one answer holds the whole day';
  if (!list.paged && names.some(isOfPage)) yield '.paged is false, but the call names a page';
  if (list.time === undefined && !names.some(isOfDay))
    yield ' must send the day, as in {day}, or have time, by which budan picks the rows of the day';
  if (list.costYuan && list.costFen) yield ' must not have both costYuan and costFen';
  if (!list.results.some(({ is }) => is === 'charged')) yield '.results must have a rule for charged';
  if (list.empty && Object.keys(list.empty).every((path) => path === 'http.status'))
    yield ".empty would take a gateway's page for the end of the list; name a field of the answer too";
  yield* shadowedRules(list.results, 'results');
}
