import type { JSX } from 'preact';
import type { PlatformFees, SummaryReport } from '../../domain/views/reports.js';
import { formatAmount, formatCount } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { Facts, Table } from './display.js';

export function Summary({ since, until, rows, total, fees, notes }: SummaryReport): JSX.Element {
  const unlessNone = (count: number): string => (count > 0 ? formatCount(count) : '');
  return (
    <>
      <Facts
        class="figures"
        facts={[
          [t('Period', '期间'), sentence({ code: 'period-between', since, until })],
          [t('Revenue', '收入'), formatAmount(total.revenueFen)],
          [t('Cost', '成本'), formatAmount(total.costFen)],
          [t('Margin', '毛利'), formatAmount(total.marginFen)],
        ]}
      />
      {notes.map(({ note, noteCode }) => (
        <p key={note} class="banner warn">
          {sentence(noteCode)}
        </p>
      ))}
      <Table
        rows={rows}
        total={{ ...total, period: word('total'), platform: '', supplier: null, product: '' }}
        empty={t('No orders arrived in that time.', '该时段没有订单。')}
        columns={[
          [t('Period', '日期'), ({ period }) => period],
          [word('platform'), ({ platform }) => platform],
          [word('supplier'), ({ supplier }) => supplier],
          [t('Product', '商品'), ({ product }) => product],
          [t('Orders', '订单数'), ({ orders }) => formatCount(orders), 'number'],
          [word('succeeded'), ({ succeeded }) => formatCount(succeeded), 'number'],
          [word('failed'), ({ failed }) => formatCount(failed), 'number'],
          [word('reversed'), ({ reversed }) => unlessNone(reversed), 'number'],
          [t('Unfinished', '未完成'), ({ unfinished }) => formatCount(unfinished), 'number'],
          [t('Revenue', '收入'), ({ revenueFen }) => formatAmount(revenueFen), 'number'],
          [t('Cost', '成本'), ({ costFen }) => formatAmount(costFen), 'number'],
          [t('Margin', '毛利'), ({ marginFen }) => formatAmount(marginFen), 'number'],
          [
            t('Price or cost unknown', '售价或成本未知'),
            ({ withoutMargin }) => unlessNone(withoutMargin),
            'number',
          ],
        ]}
      />
      {fees.length > 0 && <Fees fees={fees} />}
    </>
  );
}

function Fees({ fees }: { fees: PlatformFees[] }): JSX.Element {
  return (
    <>
      <h3>{t("The platforms' fees, which are not taken off the margin", '平台费用（未从毛利中扣除）')}</h3>
      <Table
        rows={fees}
        empty=""
        columns={[
          [word('platform'), ({ platform }) => platform],
          [t('Days billed', '账单天数'), ({ billedDays }) => billedDays, 'number'],
          [t('Fees', '费用'), ({ feeFen }) => formatAmount(feeFen), 'number'],
          [t('Other', '其他收支'), ({ otherFen }) => formatAmount(otherFen), 'number'],
        ]}
      />
    </>
  );
}
