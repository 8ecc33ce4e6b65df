import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Action } from '../core/actions.js';
import { mayAct, type Query } from '../core/api.js';
import { t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { go, link } from '../core/page-address.js';
import { ActionButtons } from './action-buttons.js';
import type { Target } from './action-dialog.js';
import { Card, Table, WhenLoaded, type Column } from './display.js';
import { Form, TextFilter } from './form.js';
import { useTicks } from './ticks.js';

const PAGE_SIZE = 50;

interface Props<Row> {
  page: string;
  /** The admin API's list, and what is always asked of it. */
  source: [path: string, fixed: Query];
  query: Query;
  filters: ComponentChildren;
  columns: Column<Row>[];
  /** The names that `filters` can hold. Any other, from a link, is shown beside them. */
  filterNames: string[];
  identify: (row: Row) => { id: string; name: string };
  actions: Action[];
  onFilterEdited?: (filter: Query) => void;
}

/** Filters, a page of rows to tick, and what can be done to them. */
export function WorkList<Row extends { version: number }>(props: Props<Row>): JSX.Element {
  const { page, source, query, filters, columns, filterNames, identify, actions } = props;
  const [path, fixed] = source;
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
  const rows = loaded.data?.slice(0, PAGE_SIZE) ?? [];
  const last = loaded.data && loaded.data.length > PAGE_SIZE ? rows.at(-1) : undefined;

  const ticks = useTicks(rows, idOf, takesAll);

  const startOver = (): void => {
    ticks.clear();
    setTakesAll(false);
    loaded.reload();
  };
  const filterOf = (values: Query): Query => ({
    ...fromLink,
    ...Object.fromEntries(Object.entries(values).filter(([, value]) => value)),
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
        versions: Object.fromEntries(tickedRows.map((row) => [idOf(row), row.version])),
        description: tickedRows.map((row) => identify(row).name).join(', '),
      };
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
                t(`${tickedRows.length} ticked`, `已勾选 ${tickedRows.length} 条`)}
            </span>
            <ActionButtons actions={actions} target={canAct ? target : undefined} onDone={startOver} />
          </div>
        )}
        <WhenLoaded loaded={loaded}>
          {() => (
            <Table
              rows={rows}
              columns={mayAct() ? [ticks.column, ...columns] : columns}
              empty={t('Nothing matches.', '没有匹配的记录。')}
            />
          )}
        </WhenLoaded>
        <nav class="paging">
          {before && <a href={link(page, filter)}>{t('Newest', '回到最新')}</a>}
          {last && <a href={link(page, { ...filter, before: idOf(last) })}>{t('Older', '更早')}</a>}
        </nav>
      </Card>
    </>
  );
}

function describe(filter: Query): string {
  const terms = Object.entries(filter).map(([name, value = '']) =>
    name === 'reason' ? t('parked because ', '挂起原因：') + value : `${word(name)} = ${word(value)}`,
  );
  return terms.join('; ') || t('no filter', '无筛选条件');
}
