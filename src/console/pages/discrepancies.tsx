import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DiscrepancyView } from '../../domain/views/books.js';
import type { DiscrepancyTotals } from '../../domain/views/reports.js';
import { mayAct, type Query } from '../core/api.js';
import { formatAmount, formatDay } from '../core/format.js';
import { actorName, COLON, sentence, t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { go, link } from '../core/page-address.js';
import { ClosingDialog, describeAmounts, type ClosingTarget } from '../parts/closing-dialog.js';
import { describeFilter, DiscrepancyFilters, filterIn } from '../parts/discrepancy-filters.js';
import { Badge, Card, Table, WhenLoaded, type Column } from '../parts/display.js';
import { ExportButtons } from '../parts/export-buttons.js';
import { Form } from '../parts/form.js';
import { useTicks } from '../parts/ticks.js';

const PAGE_SIZE = 50;

const STATES = { open: t('Open', '未关闭'), closed: t('Closed', '已关闭'), all: t('All', '全部') };

const COLUMNS: Column<DiscrepancyView>[] = [
  [t('Amount', '差额'), ({ amountFen }) => formatAmount(amountFen), 'number'],
  [
    t('Order or request', '订单号或请求号'),
    (row) => (row.orderId ? <a href={link(`orders/${row.orderId}`)}>{numberOf(row)}</a> : numberOf(row)),
  ],
  [t('Kind', '类型'), ({ kind }) => word(kind)],
  [t('With', '对方'), ({ supplier, platform }) => supplier ?? platform],
  [t('Day', '日期'), ({ occurredAt }) => formatDay(occurredAt)],
  [t('What', '内容'), ({ messageCode }) => sentence(messageCode), 'wide'],
];

export function DiscrepanciesPage({ query }: { query: Query }): JSX.Element {
  const { before, state = query.all ? 'all' : 'open' } = query;
  const filter = filterIn(query);
  const ofState = state === 'open' ? {} : { [state]: 'true' };
  const page = useLoaded<DiscrepancyView[]>('discrepancies', {
    ...filter,
    ...ofState,
    before,
    limit: String(PAGE_SIZE + 1),
  });
  const totals = useLoaded<DiscrepancyTotals>('discrepancies/totals', { ...filter, ...ofState });
  const [typedFilter, setTypedFilter] = useState(filter);
  const [closing, setClosing] = useState<ClosingTarget>();
  const rows = page.data?.slice(0, PAGE_SIZE) ?? [];
  const last = page.data && page.data.length > PAGE_SIZE ? rows.at(-1) : undefined;
  const ticks = useTicks(rows, ({ id, closed }) => (closed ? undefined : id));

  const startOver = (): void => {
    setClosing(undefined);
    ticks.clear();
    page.reload();
    totals.reload();
  };
  const search = (values: Query): void => {
    go('discrepancies', { ...values, state });
    startOver();
  };
  const closeRows = (chosen: DiscrepancyView[]): void =>
    setClosing({ filter: { id: chosen.map(({ id }) => id).join() }, names: chosen.map(nameOf) });
  const closeAll = (): void =>
    setClosing({
      filter,
      names: [t('All open ones that match', '所有未关闭的匹配项'), ...describeFilter(filter)],
    });
  const stateColumn: Column<DiscrepancyView> = [
    t('State', '状态'),
    (row) =>
      row.closed || !mayAct() ? (
        <State {...row} />
      ) : (
        <button class="small" onClick={() => closeRows([row])}>
          {t('Close', '关闭')}
        </button>
      ),
  ];
  // Until a search is made, the list is not what the form says.
  const isFormEdited = JSON.stringify(typedFilter) !== JSON.stringify(filter);
  const mayClose = mayAct() && state !== 'closed';
  const isFiltered = Object.keys(filter).length > 0 || state === 'closed' || before !== undefined;

  return (
    <>
      <div class="heading">
        <h1>{t('Discrepancies', '差异')}</h1>
        <ExportButtons name="discrepancies" query={{ ...typedFilter, ...ofState }} />
        <nav class="segments">
          {Object.entries(STATES).map(([name, title]) => (
            <a
              href={link('discrepancies', { ...typedFilter, state: name })}
              aria-current={name === state ? 'true' : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
      </div>
      <Card>
        <Form class="filters" onSubmit={search} onInput={(values) => setTypedFilter(filterIn(values))}>
          <DiscrepancyFilters query={filter} />
          <button class="primary">{t('Search', '查询')}</button>
          <a href={link('discrepancies')}>{t('Clear', '清空')}</a>
        </Form>
      </Card>
      <Card>
        <div class="toolbar">
          {totals.data && <Totals {...totals.data} />}
          {isFormEdited && <span class="quiet">{t('Press Search first.', '请先点击查询。')}</span>}
          {mayClose && (
            <div class="buttons">
              <button disabled={ticks.rows.length === 0} onClick={() => closeRows(ticks.rows)}>
                {t('Close the ticked', '关闭勾选项')}
              </button>
              <button disabled={isFormEdited || !totals.data?.open} onClick={closeAll}>
                {t('Close all that match', '关闭全部匹配项')}
              </button>
            </div>
          )}
        </div>
        <WhenLoaded loaded={{ ...page, error: page.error ?? totals.error }}>
          {() => (
            <Table
              rows={rows}
              columns={[...(mayClose ? [ticks.column] : []), ...COLUMNS, stateColumn]}
              empty={
                isFiltered
                  ? t('Nothing matches.', '没有匹配的记录。')
                  : t('The outside world agrees with the books.', '没有差异。')
              }
            />
          )}
        </WhenLoaded>
        <nav class="paging">
          {before && <a href={link('discrepancies', { ...filter, state })}>{t('Newest', '回到最新')}</a>}
          {last && (
            <a href={link('discrepancies', { ...filter, state, before: `${last.foundAt}-${last.id}` })}>
              {t('Older', '更早')}
            </a>
          )}
        </nav>
      </Card>
      {closing && <ClosingDialog {...closing} onClose={startOver} />}
    </>
  );
}

function Totals(totals: DiscrepancyTotals): JSX.Element {
  const { unexplainedFen } = totals;
  return (
    <span role="status">
      {describeAmounts(totals)}
      {unexplainedFen > 0 && ` · ${t('unexplained', '未解释金额')} ${formatAmount(unexplainedFen)}`}
    </span>
  );
}

function State({ closed }: DiscrepancyView): JSX.Element {
  if (!closed) return <Badge name={STATES.open} tone="warn" />;
  return (
    <>
      <Badge name={STATES.closed} />
      <small>{actorName(closed.actor) + COLON + (closed.note ?? '')}</small>
      {closed.lapsedAt && <small>{t('The statements no longer show it', '账单中已无此差异')}</small>}
    </>
  );
}

function numberOf({ outOrderId, requestId }: DiscrepancyView): string | undefined {
  return outOrderId ?? requestId;
}

function nameOf(row: DiscrepancyView): string {
  return [numberOf(row) ?? formatDay(row.occurredAt), row.supplier ?? row.platform, word(row.kind)].join(
    ' · ',
  );
}
