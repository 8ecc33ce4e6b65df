import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ReconciliationReport } from '../../domain/views/books.js';
import { post, queryString, session, type Query } from '../core/api.js';
import { formatCount, formatTime } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { link } from '../core/page-address.js';
import { Badge, Card, Problem, Table } from './display.js';
import { Field, Form, RunButtons } from './form.js';

const ROWS_SHOWN = 100;

export function StatementForm(): JSX.Element {
  const file = useRef<HTMLInputElement>(null);
  const [result, setResult] = useState<{ report: ReconciliationReport; isDry: boolean }>();
  const { isBusy, error, attempt } = useAttempt();
  const upload = async ({ submitter, ...query }: Query): Promise<void> => {
    const isDry = submitter !== 'real';
    setResult(undefined);
    setResult({
      isDry,
      report: await post(
        `statements${queryString({ ...query, dryRun: String(isDry) })}`,
        file.current?.files?.[0] ?? '',
      ),
    });
  };

  return (
    <Card title={t("Reconcile a supplier's statement", '供应商对账')}>
      <Form class="filters" onSubmit={(values) => attempt(() => upload(values))}>
        <Field label={word('supplier')}>
          <select name="supplier" required aria-label={word('supplier')}>
            <option value="" />
            {session().suppliers.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <Field label={t('Day', '账单日期')}>
          <input
            type="date"
            name="date"
            required
            defaultValue={formatTime(Date.now() - 86_400_000).slice(0, 10)}
          />
        </Field>
        <Field label={t('Last day, if several', '截止日期（多日账单）')}>
          <input type="date" name="until" />
        </Field>
        <Field label={t('File, CSV or xlsx', '文件（CSV 或 xlsx）')}>
          <input type="file" required ref={file} />
        </Field>
        <label class="tick">
          <input type="checkbox" name="apply" value="true" />
          {t('Settle open orders by it', '按账单处理未决订单')}
        </label>
        <RunButtons title={t('Reconcile', '对账')} isBusy={isBusy} />
      </Form>
      {isBusy && <progress />}
      <Problem text={error} />
      {result && <Result {...result} />}
    </Card>
  );
}

function Result(props: { report: ReconciliationReport; isDry: boolean }): JSX.Element {
  const { matched, held, applied, settlements, differenceCount, differences } = props.report;
  const { isDry } = props;
  const counts: [string, number][] = [
    [t('Matched', '一致'), matched],
    [t('Settled', '已处理'), applied],
    [t('Held for a later file', '待后续账单'), held],
    [t('Different', '差异'), differenceCount],
  ];
  return (
    <>
      <p class={`banner ${differenceCount > 0 ? 'warn' : 'good'}`} role="status">
        {isDry && t('Dry run, nothing changed. ', '试运行，未做任何更改。')}
        {counts.map(([name, count]) => `${name} ${formatCount(count)}`).join(' · ')}
      </p>
      {applied > 0 && (
        <Table
          rows={settlements.slice(0, ROWS_SHOWN)}
          empty=""
          columns={[
            [t('Settled as', '处理结果'), ({ wasCharged }) => word(wasCharged ? 'succeeded' : 'failed')],
            [t('Request', '请求号'), ({ requestId }) => requestId],
            [
              t('Order', '订单号'),
              ({ orderId, outOrderId }) => <a href={link(`orders/${orderId}`)}>{outOrderId}</a>,
              'wide',
            ],
          ]}
        />
      )}
      {differenceCount > 0 && (
        <Table
          rows={differences.slice(0, ROWS_SHOWN)}
          empty=""
          columns={[
            [t('Kind', '类型'), ({ kind }) => <Badge name={kind} tone="warn" />],
            [t('Request', '请求号'), ({ requestId }) => requestId],
            [
              t('Order', '订单号'),
              ({ orderId, outOrderId }) => orderId && <a href={link(`orders/${orderId}`)}>{outOrderId}</a>,
            ],
            [t('What', '内容'), ({ messageCode }) => sentence(messageCode), 'wide'],
          ]}
        />
      )}
    </>
  );
}
