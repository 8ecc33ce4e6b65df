import type { JSX } from 'preact';
import { DISCREPANCY_KINDS } from '../../lib/reasons/discrepancy-kinds.js';
import { session, type Query } from '../core/api.js';
import { COLON, t, word } from '../core/language.js';
import { ChoiceFilter, TextFilter } from './form.js';

const LABELS = {
  search: t('Order or request', '订单号或请求号'),
  supplier: word('supplier'),
  platform: word('platform'),
  kind: t('Kind', '类型'),
  since: t('From', '开始日期'),
  until: t('Until', '结束日期'),
};
const NAMES = Object.keys(LABELS) as (keyof typeof LABELS)[];

export function DiscrepancyFilters({ query }: { query: Query }): JSX.Element {
  const { suppliers, platforms } = session();
  const field = (name: keyof typeof LABELS): { label: string; name: string; query: Query } => ({
    label: LABELS[name],
    name,
    query,
  });
  return (
    <>
      <TextFilter {...field('search')} />
      <ChoiceFilter {...field('supplier')} choices={suppliers} />
      <ChoiceFilter {...field('platform')} choices={platforms} />
      <ChoiceFilter {...field('kind')} choices={[...DISCREPANCY_KINDS]} textOf={word} />
      <TextFilter {...field('since')} type="date" />
      <TextFilter {...field('until')} type="date" />
    </>
  );
}

/** The fields of the form that have a value. */
export function filterIn(query: Query): Query {
  return Object.fromEntries(NAMES.filter((name) => query[name]).map((name) => [name, query[name]]));
}

export function describeFilter(filter: Query): string[] {
  return NAMES.flatMap((name) => {
    const value = filter[name];
    return value ? LABELS[name] + COLON + (name === 'kind' ? word(value) : value) : [];
  });
}
