import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Action } from '../actions.js';
import { mayAct, type Query } from '../api.js';
import { t } from '../language.js';
import { useLoaded } from '../loading.js';
import { go, link } from '../route.js';
import { sentence } from '../words.js';
import { ActionButtons } from './action-buttons.js';
import { Card, Table, WhenLoaded, type Column } from './display.js';
import { Form, TextFilter } from './form.js';

const PAGE_SIZE = 50;

interface Props<Row> {
  page: string;
  /** The admin API's list, and what is always asked of it. */
  source: [path: string, fixed: Query];
  query: Query;
  filters: ComponentChildren;
  columns: Column<Row>[];
  idOf: (row: Row) => string;
  actions: Action[];
}

/** Filters, a page of rows to tick, and what can be done to them. */
export function WorkList<Row>({
  page,
  source: [path, fixed],
  query,
  filters,
  columns,
  idOf,
  actions,
}: Props<Row>): JSX.Element {
  const { before, ...filter } = query;
  const loaded = useLoaded<Row[]>(path, { ...query, ...fixed, limit: String(PAGE_SIZE + 1) });
  const [ticked, setTicked] = useState<string[]>([]);
  const [takesAll, setTakesAll] = useState(false);
  const rows = loaded.data?.slice(0, PAGE_SIZE) ?? [];
  const last = loaded.data && loaded.data.length > PAGE_SIZE ? rows.at(-1) : undefined;

  const tick = (ids: string[], isOn: boolean): void =>
    setTicked([...ticked.filter((id) => !ids.includes(id)), ...(isOn ? ids : [])]);
  const box = (ids: string[], label: string): JSX.Element => (
    <input
      type="checkbox"
      aria-label={label}
      checked={takesAll || ids.every((id) => ticked.includes(id))}
      disabled={takesAll}
      onChange={(event) => tick(ids, event.currentTarget.checked)}
    />
  );
  const boxes: Column<Row> = [
    box(rows.map(idOf), t('Tick this page', '勾选本页')),
    (row) => box([idOf(row)], t('Tick', '勾选')),
    'tight',
  ];
  const startOver = (): void => {
    setTicked([]);
    setTakesAll(false);
    loaded.reload();
  };
  const search = (values: Query): void => {
    go(page, { ...values, reason: filter.reason });
    startOver();
  };

  const target = { ids: takesAll ? undefined : ticked, filter: { ...filter, ...fixed } };
  return (
    <>
      <Card>
        <Form class="filters" onSubmit={search}>
          {filters}
          <TextFilter label={t('From', '开始时间')} name="since" type="datetime-local" query={query} />
          <TextFilter label={t('Until', '结束时间')} name="until" type="datetime-local" query={query} />
          <button class="primary">{t('Search', '查询')}</button>
          <a href={link(page)}>{t('Clear', '清空')}</a>
        </Form>
        {filter.reason && (
          <p class="banner warn">{t('Parked because: ', '挂起原因：') + sentence(filter.reason)}</p>
        )}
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
              {!takesAll && ticked.length > 0 && t(`${ticked.length} ticked`, `已勾选 ${ticked.length} 条`)}
            </span>
            <ActionButtons
              actions={actions}
              target={takesAll || ticked.length > 0 ? target : undefined}
              onDone={startOver}
            />
          </div>
        )}
        <WhenLoaded loaded={loaded}>
          {() => (
            <Table
              rows={rows}
              columns={mayAct() ? [boxes, ...columns] : columns}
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
