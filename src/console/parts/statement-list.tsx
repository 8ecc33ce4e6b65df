import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { StatementView } from '../../domain/views/statements.js';
import { mayAct, post } from '../core/api.js';
import { formatCount, formatTime, formatYuan } from '../core/format.js';
import { t, word } from '../core/language.js';
import type { Loaded } from '../core/loading.js';
import { Confirmation } from './dialog.js';
import { Card, WhenLoaded, type Column } from './display.js';
import { PagedTable } from './paged-table.js';

export function StatementList(props: {
  loaded: Loaded<StatementView[]>;
  onChanged: () => void;
}): JSX.Element {
  const [chosen, setChosen] = useState<StatementView>();
  const state = (statement: StatementView): JSX.Element | string | false => {
    const { withdrawn } = statement;
    if (withdrawn)
      return t(`Withdrawn by ${withdrawn.actor}: `, `${withdrawn.actor} 已撤回：`) + (withdrawn.note ?? '');
    return mayAct() && <button onClick={() => setChosen(statement)}>{t('Withdraw', '撤回')}</button>;
  };
  return (
    <Card title={t('Statements and bills', '账单')}>
      <WhenLoaded loaded={props.loaded}>
        {(statements) => (
          <PagedTable
            rows={statements}
            pageSize={20}
            empty={t('None covers these days.', '这些日期还没有账单。')}
            columns={[...statementColumns(), ['', state]]}
          />
        )}
      </WhenLoaded>
      {chosen && (
        <Confirmation
          title={t('Withdraw the statement', '撤回账单')}
          explanation={t(
            `${partyOf(chosen)}, ${daysOf(chosen)}: its ${formatCount(chosen.lines)} lines stop counting, and the discrepancies that they showed disappear. Orders that it settled keep their results.`,
            `${partyOf(chosen)}，${daysOf(chosen)}：其 ${formatCount(chosen.lines)} 行明细不再参与对账，由此发现的差异随之消失。已按该账单处理的订单保持不变。`,
          )}
          note="required"
          act={({ note }) => post(`statements/${chosen.id}/withdraw`, { note }).finally(props.onChanged)}
          onClose={() => setChosen(undefined)}
        />
      )}
    </Card>
  );
}

export function statementColumns(): Column<StatementView>[] {
  return [
    [t('Days', '账单日期'), daysOf],
    [t('Of', '来源'), partyOf],
    [t('Lines', '行数'), ({ lines }) => formatCount(lines), 'number'],
    [t('Amount', '金额'), ({ totals }) => formatYuan(totals?.chargedFen ?? null), 'number'],
    [t('Refunded', '退款'), ({ totals }) => formatYuan(totals?.refundedFen ?? null), 'number'],
    [t('Fees', '服务费'), ({ platform, totals }) => platform && formatYuan(totals?.feeFen ?? null), 'number'],
    [
      t('Other', '其他收支'),
      ({ platform, totals }) => platform && formatYuan(totals?.otherFen ?? null),
      'number',
    ],
    [t('File', '文件'), ({ file, isFetched }) => (isFetched ? t('Fetched', '自动获取') : file)],
    [t('Added', '提交'), ({ addedAt, addedBy }) => `${formatTime(addedAt)} ${addedBy ?? ''}`],
  ];
}

function partyOf({ supplier, platform }: StatementView): string {
  return supplier === null ? `${word('platform')} ${platform ?? ''}` : `${word('supplier')} ${supplier}`;
}

function daysOf({ firstDay, lastDay }: StatementView): string {
  return firstDay === lastDay ? firstDay : t(`${firstDay} to ${lastDay}`, `${firstDay} 至 ${lastDay}`);
}
