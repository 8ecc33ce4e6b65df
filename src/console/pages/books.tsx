import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReconciledReport, SummaryReport } from '../../domain/views/reports.js';
import type { StatementView } from '../../domain/views/statements.js';
import { mayAct, type Query } from '../core/api.js';
import { formatDay } from '../core/format.js';
import { t } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { go, link } from '../core/page-address.js';
import { Card, WhenLoaded } from '../parts/display.js';
import { ExportButtons } from '../parts/export-buttons.js';
import { Form, TextFilter } from '../parts/form.js';
import { ReconciledDays } from '../parts/reconciled-days.js';
import { StatementForm } from '../parts/statement-form.js';
import { StatementList } from '../parts/statement-list.js';
import { Summary } from '../parts/summary.js';

export function BooksPage({ query }: { query: Query }): JSX.Element {
  const { by = 'day', until = formatDay(Date.now()), since = `${until.slice(0, 7)}-01` } = query;
  const period = { since, until };
  const days = useLoaded<ReconciledReport>('reconciled', period);
  const summary = useLoaded<SummaryReport>('summary/totals', { ...period, by });
  const statements = useLoaded<StatementView[]>('statements', {
    since: query.since,
    until: query.until,
    all: 'true',
  });
  // An export takes the dates that are in the form, also before Show is pressed.
  const [typedPeriod, setTypedPeriod] = useState<Query>(period);
  const refresh = (): void => [days, summary, statements].forEach((part) => part.reload());
  const groupingLink = (value: string, title: string): JSX.Element => (
    <a href={link('books', { ...typedPeriod, by: value })} aria-current={by === value ? 'true' : undefined}>
      {title}
    </a>
  );

  return (
    <>
      <h1>{t('Books', '账务')}</h1>
      {mayAct() && <StatementForm onReconciled={refresh} />}
      <section class="card" aria-label={t('Period', '期间')}>
        <Form
          class="filters"
          onInput={setTypedPeriod}
          onSubmit={(values) => {
            go('books', { ...values, by });
            refresh();
          }}
        >
          <TextFilter label={t('From', '开始日期')} name="since" type="date" query={period} />
          <TextFilter label={t('Until', '结束日期')} name="until" type="date" query={period} />
          <button class="primary">{t('Show', '查询')}</button>
        </Form>
      </section>
      <Card
        title={t('Reconciled days', '对账进度')}
        aside={<ExportButtons name="reconciled" query={typedPeriod} />}
      >
        <WhenLoaded loaded={days}>{(report) => <ReconciledDays {...report} />}</WhenLoaded>
      </Card>
      <Card
        title={t('Summary', '汇总')}
        aside={<ExportButtons name="summary" query={{ ...typedPeriod, by }} />}
      >
        <div class="toolbar">
          <nav class="segments">
            {groupingLink('day', t('By day', '按日'))}
            {groupingLink('month', t('By month', '按月'))}
          </nav>
        </div>
        <WhenLoaded loaded={summary}>{(report) => <Summary {...report} />}</WhenLoaded>
      </Card>
      <StatementList loaded={statements} onChanged={refresh} />
    </>
  );
}
