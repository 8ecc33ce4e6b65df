import { Fragment, type ComponentChildren, type JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Action } from '../core/actions.js';
import { mayAct, type Query } from '../core/api.js';
import { useFollowedRows } from '../core/followed-rows.js';
import { t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { go, link } from '../core/page-address.js';
import { ActionButtons } from './action-buttons.js';
import type { SeenRow, Target } from './action-dialog.js';
import { Card, Problem, Table, WhenLoaded, type Column } from './display.js';
import { Form, TextFilter } from './form.js';
import { useTicks } from './ticks.js';

const PAGE_SIZE = 50;

const FILTER_LABELS: Record<string, string | undefined> = {
  ...{ search: t('Search', '查询'), numbers: t('Order numbers', '订单号'), id: t('Id', '编号') },
  ...{ status: t('Status', '状态'), state: t('State', '状态'), product: t('Product', '商品') },
  ...{ topic: t('Topic', '主题'), from: t('Sender', '发送方'), instance: t('Instance', '实例') },
  ...{ since: t('From', '开始时间'), until: t('Until', '结束时间') },
};
const YES_OR_NO: Record<string, string | undefined> = { true: t('Yes', '是'), false: t('No', '否') };

interface Props<Row> {
  page: string;
  /** The admin API's list, the name of a row's id there, and what is always asked of it. */
  source: { path: string; idName: keyof Row & string; fixed?: Query };
  query: Query;
  filters: ComponentChildren;
  columns: Column<Row>[];
  /** The names that `filters` can hold. Any other, from a link, is shown beside them. */
  filterNames: string[];
  identify: (row: Row) => Omit<SeenRow, 'version'>;
  /** Where a row stands, without what a routine retry changes. */
  standingOf: (row: Row) => unknown[];
  actions: Action[];
  /** Turns the form's values into those to search by. */
  tidy?: (values: Query) => Query;
  /** What else there is to say about the search. */
  notice?: ComponentChildren;
  /** Said after a search that finds nothing. */
  searchHint?: string;
  onFilterEdited?: (filter: Query) => void;
}

/** Filters, a page of rows to tick, and what can be done to them. */
export function WorkList<Row extends { version: number }>(props: Props<Row>): JSX.Element {
  const { page, source, query, filters, columns, filterNames, identify, actions } = props;
  const { path, fixed } = source;
  const { before, ...filter } = query;
  const loaded = useLoaded<Row[]>(path, { ...query, ...fixed, limit: String(PAGE_SIZE + 1) });
  const [takesAll, setTakesAll] = useState(false);
  // Until a search is made, the list is not what the form says.
  const [isFormEdited, setFormEdited] = useState(false);
  const idOf = (row: Row): string => identify(row).id;
  const isInForm = (name: string): boolean =>
    filterNames.includes(name) ||
    (['since', 'until'].includes(name) && /^[\d-]{10}T[\d:]{5}$/.test(filter[name] ?? ''));
  const fromLink = Object.fromEntries(Object.entries(filter).filter(([name]) => !isInForm(name)));
  const [isHeld, setHeld] = useState(false);
  const followed = useFollowedRows(loaded.data, source, isHeld);
  const rows = followed.rows.slice(0, PAGE_SIZE);
  const last = loaded.data && loaded.data.length > PAGE_SIZE ? rows.at(-1) : undefined;

  const asSearched = (row: Row): Row => loaded.data?.find((found) => idOf(found) === idOf(row)) ?? row;
  const standing = (row: Row): string => JSON.stringify(props.standingOf(row));
  const unchanged = rows.filter((row) => standing(row) === standing(asSearched(row)));
  const ticks = useTicks(rows, idOf, { takesAll, pageRows: unchanged });
  // Whoever ticks the page goes by the search, and may not have noticed what a refresh brought.
  const seenVersionOf = (row: Row): number => (ticks.isTickedByItself(row) ? row : asSearched(row)).version;
  const changed = rows.filter((row) => !unchanged.includes(row) && !ticks.rows.includes(row)).length;
  useLayoutEffect(() => setHeld(ticks.rows.length > 0), [ticks.rows.length]);
  const [searches, setSearches] = useState(0);

  const startOver = (): void => {
    setSearches(searches + 1);
    ticks.clear();
    setTakesAll(false);
    loaded.reload();
  };
  const filterOf = (values: Query): Query => ({
    ...fromLink,
    ...Object.fromEntries(Object.entries(props.tidy?.(values) ?? values).filter(([, value]) => value)),
  });
  const edit = (values: Query): void => {
    setFormEdited(true);
    props.onFilterEdited?.(filterOf(values));
  };
  const search = (values: Query): void => {
    go(page, filterOf(values));
    setFormEdited(false);
    startOver();
  };

  const tickedRows = ticks.rows;
  const target: Target = takesAll
    ? {
        filter: { ...filter, ...fixed },
        description: t('All that match: ', '全部匹配项：') + describe(filter),
      }
    : {
        filter,
        rows: tickedRows.map((row) => ({ ...identify(row), version: seenVersionOf(row) })),
        description: tickedRows.map((row) => identify(row).name).join(', '),
      };
  const reach = loaded.reason?.code === 'search-too-wide' ? loaded.reason.since.replace(' ', 'T') : undefined;
  const canAct = !isFormEdited && (takesAll ? rows.length > 0 : tickedRows.length > 0);
  return (
    <>
      <Card>
        <Form class="filters" onSubmit={search} onInput={edit}>
          {filters}
          <TextFilter label={t('From', '开始时间')} name="since" type="datetime-local" query={query} />
          <TextFilter label={t('Until', '结束时间')} name="until" type="datetime-local" query={query} />
          <button class="primary">{t('Search', '查询')}</button>
          <a href={link(page)}>{t('Clear', '清空')}</a>
        </Form>
        {Object.keys(fromLink).length > 0 && <p class="banner warn">{describe(fromLink)}</p>}
        <Fragment key={searches}>{props.notice}</Fragment>
      </Card>
      <Card>
        {mayAct() && (
          <div class="toolbar">
            <label>
              <input
                type="checkbox"
                checked={takesAll}
                onChange={(event) => setTakesAll(event.currentTarget.checked)}
              />
              {t('Take all that match', '选择全部匹配项')}
            </label>
            <span class="quiet">
              {isFormEdited && t('Press Search first. ', '请先点击查询。')}
              {!takesAll &&
                tickedRows.length > 0 &&
                t(`${tickedRows.length} ticked`, `已勾选 ${tickedRows.length} 条`) +
                  (changed > 0
                    ? t(
                        `; not ticked: ${changed} that changed since the search`,
                        `；另有 ${changed} 条在查询后有变化，未勾选`,
                      )
                    : '')}
            </span>
            <ActionButtons actions={actions} target={canAct ? target : undefined} onDone={startOver} />
          </div>
        )}
        <Problem text={followed.error} />
        <WhenLoaded loaded={loaded}>
          {() => (
            <Table
              rows={rows}
              columns={mayAct() ? [ticks.column, ...columns] : columns}
              empty={t('Nothing matches.', '没有匹配的记录。') + (props.searchHint ?? '')}
            />
          )}
        </WhenLoaded>
        <nav class="paging">
          {reach && (
            <>
              <a href={link(page, { ...query, since: reach })}>{t('Search from then', '查询此后')}</a>
              <a href={link(page, { ...filter, until: reach })}>{t('Search before then', '查询此前')}</a>
            </>
          )}
          {before && <a href={link(page, filter)}>{t('Newest', '回到最新')}</a>}
          {last && <a href={link(page, { ...filter, before: idOf(last) })}>{t('Older', '更早')}</a>}
        </nav>
      </Card>
    </>
  );
}

function describe(filter: Query): string {
  const terms = Object.entries(filter).map(([name, value = '']) =>
    name === 'reason'
      ? t('parked because ', '挂起原因：') + value
      : `${FILTER_LABELS[name] ?? word(name)} = ${YES_OR_NO[value] ?? word(value)}`,
  );
  return terms.join('; ') || t('no filter', '无筛选条件');
}
