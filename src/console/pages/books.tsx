import type { JSX } from 'preact';
import type { SummaryRow } from '../../domain/views/books.js';
import type { StatementView } from '../../domain/views/statements.js';
import { mayAct, type Query } from '../core/api.js';
import { formatCount, formatYuan } from '../core/format.js';
import { t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { go } from '../core/page-address.js';
import { Card, Table, WhenLoaded } from '../parts/display.js';
import { ExportButtons } from '../parts/export-buttons.js';
import { Form, TextFilter } from '../parts/form.js';
import { StatementForm } from '../parts/statement-form.js';
import { StatementList } from '../parts/statement-list.js';

export function BooksPage({ query }: { query: Query }): JSX.Element {
  const loaded = useLoaded<SummaryRow[]>('summary', query);
  const statements = useLoaded<StatementView[]>('statements', {
    since: query.since,
    until: query.until,
    all: 'true',
  });
  const reload = (): void => [loaded, statements].forEach((part) => part.reload());
  return (
    <>
      <h1>{t('Books', '账务')}</h1>
      {mayAct() && <StatementForm onReconciled={reload} />}
      <StatementList loaded={statements} onChanged={reload} />
      <Card title={t('Summary', '汇总')} aside={<ExportButtons name="summary" query={query} />}>
        <Form
          class="filters"
          onSubmit={({ since, until, submitter }) => go('books', { since, until, by: submitter })}
        >
          <TextFilter label={t('From', '开始日期')} name="since" type="date" query={query} />
          <TextFilter label={t('Until', '结束日期')} name="until" type="date" query={query} />
          <button name="submitter" value="day">
            {t('By day', '按日')}
          </button>
          <button name="submitter" value="month">
            {t('By month', '按月')}
          </button>
        </Form>
        <WhenLoaded loaded={loaded}>
          {(rows) => (
            <Table
              rows={rows}
              empty={t('No orders arrived in that time.', '该时段没有订单。')}
              columns={[
                [t('Period', '日期'), ({ period }) => period],
                [word('platform'), ({ platform }) => platform],
                [word('supplier'), ({ supplier }) => supplier],
                [t('Product', '商品'), ({ product }) => product],
                [t('Orders', '订单数'), ({ orders }) => formatCount(orders), 'number'],
                [word('succeeded'), ({ succeeded }) => formatCount(succeeded), 'number'],
                [word('failed'), ({ failed }) => formatCount(failed), 'number'],
                [word('reversed'), ({ reversed }) => (reversed > 0 ? formatCount(reversed) : ''), 'number'],
                [t('Unfinished', '未完成'), ({ unfinished }) => formatCount(unfinished), 'number'],
                [t('Revenue', '收入'), ({ revenueFen }) => formatYuan(revenueFen), 'number'],
                [t('Cost', '成本'), ({ costFen }) => formatYuan(costFen), 'number'],
                [t('Margin', '毛利'), ({ marginFen }) => formatYuan(marginFen), 'number'],
                [
                  t('Price or cost unknown', '售价或成本未知'),
                  ({ withoutMargin }) => (withoutMargin > 0 ? formatCount(withoutMargin) : ''),
                  'number',
                ],
              ]}
            />
          )}
        </WhenLoaded>
      </Card>
    </>
  );
}
