import type { JSX } from 'preact';
import type { ReconciliationReport } from '../../domain/views/statements.js';
import { formatCount, formatYuan } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { link } from '../core/page-address.js';
import { Badge, Facts, Table, type Column } from './display.js';
import { PagedTable } from './paged-table.js';
import { statementColumns } from './statement-list.js';

export function ReconciliationResult({ report }: { report: ReconciliationReport }): JSX.Element {
  const { matched, held, applied, differenceCount, totals, replaces, unknownTypes, doubtCode } = report;
  const isDry = report.statementId === null;
  const counts: [string, number][] = [
    [t('Matched', '一致'), matched],
    [t('Settled', '已处理'), applied],
    [t('Held for a later file', '待后续账单'), held],
    [t('Different', '差异'), differenceCount],
  ];
  return (
    <>
      <p class={`banner ${differenceCount + unknownTypes.length > 0 ? 'warn' : 'good'}`} role="status">
        {isDry && t('Dry run, nothing changed. ', '试运行，未做任何更改。')}
        {counts.map(([name, count]) => `${name} ${formatCount(count)}`).join(' · ')}
      </p>
      {isDry && doubtCode && <p class="banner warn">{sentence(doubtCode)}</p>}
      <Facts
        facts={[
          [t('Amount', '金额'), formatYuan(totals.chargedFen)],
          [t('Refunded', '退款'), formatYuan(totals.refundedFen)],
          [t('Fees', '服务费'), formatYuan(totals.feeFen || null)],
          [t('Other', '其他收支'), formatYuan(totals.otherFen || null)],
        ]}
      />
      {replaces.length > 0 && (
        <>
          <h3>{isDry ? t('It would replace', '将被替换的账单') : t('It replaced', '已被替换的账单')}</h3>
          <Table rows={replaces} columns={statementColumns()} empty="" />
        </>
      )}
      {unknownTypes.length > 0 && (
        <Table
          rows={unknownTypes}
          empty=""
          columns={[
            [t('Unknown type, counted as other', '未知类型（计入其他收支）'), ({ type }) => type, 'wide'],
            [t('Rows', '行数'), ({ rows }) => formatCount(rows), 'number'],
            [t('Amount', '金额'), ({ amountFen }) => formatYuan(amountFen), 'number'],
          ]}
        />
      )}
      {applied > 0 && (
        <PagedTable
          rows={report.settlements}
          total={applied}
          columns={[
            [t('Settled as', '处理结果'), ({ wasCharged }) => word(wasCharged ? 'succeeded' : 'failed')],
            ...referenceColumns(),
          ]}
        />
      )}
      {differenceCount > 0 && <Differences report={report} />}
    </>
  );
}

function Differences({
  report: { differences, differenceCount },
}: {
  report: ReconciliationReport;
}): JSX.Element {
  const listed = formatCount(differences.length);
  return (
    <>
      <PagedTable
        rows={differences}
        total={differenceCount}
        columns={[
          [t('Kind', '类型'), ({ kind }) => <Badge name={kind} tone="warn" />],
          ...referenceColumns(),
          [t('Amount', '金额'), ({ amountFen }) => formatYuan(amountFen), 'number'],
          [
            t('What', '内容'),
            ({ messageCode, isClosed }) =>
              sentence(messageCode) + (isClosed ? t(' (closed)', '（已关闭）') : ''),
            'wide',
          ],
        ]}
      />
      {differenceCount > differences.length && (
        <p>
          {t(
            `Only the first ${listed} can be seen here. Once the file is reconciled, all are under Discrepancies.`,
            `这里只能查看前 ${listed} 条。正式对账后，可在差异页查看全部。`,
          )}
        </p>
      )}
    </>
  );
}

function referenceColumns(): Column<{ requestId?: string; orderId?: string; outOrderId?: string }>[] {
  return [
    [t('Request', '请求号'), ({ requestId }) => requestId],
    [
      t('Order', '订单号'),
      ({ orderId, outOrderId }) =>
        orderId ? <a href={link(`orders/${orderId}`)}>{outOrderId}</a> : outOrderId,
    ],
  ];
}
