import type { JSX } from 'preact';
import type { DaysTotal, ReconciledDay, ReconciledReport } from '../../domain/views/reports.js';
import type { Query } from '../core/api.js';
import { formatAmount, formatCount } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { link } from '../core/page-address.js';
import { Badge, Facts, Table, type Column, type Tone } from './display.js';

const TONES: Record<ReconciledDay['state'], Tone> = {
  reconciled: 'good',
  awaiting: 'busy',
  'has-discrepancies': 'bad',
  'not-reconciled': 'warn',
};

/** A row for each day, and a column for each supplier and platform. */
export function ReconciledDays({ since, until, days, parties, total }: ReconciledReport): JSX.Element {
  const totalRow = word('total');
  const cells = new Map(days.map((cell) => [[cell.day, cell.party, cell.name].join(), cell]));
  const columnOf = (sums: ReconciledReport['parties'][number]): Column<string> => {
    const { party, name } = sums;
    const cellOf = (day: string): JSX.Element | undefined => {
      const cell = cells.get([day, party, name].join());
      return cell && <Cell {...cell} />;
    };
    const totalCell = (
      <>
        {reconciledShare(sums)}
        <Unexplained {...sums} filter={{ [party]: name, since, until }} />
      </>
    );
    return [`${word(party)} ${name}`, (day) => (day === totalRow ? totalCell : cellOf(day))];
  };

  return (
    <>
      <Facts
        class="figures"
        facts={[
          [t('Period', '期间'), sentence({ code: 'period-between', since, until })],
          [word('reconciled'), reconciledShare(total)],
          [t('Open discrepancies', '未关闭差异'), formatCount(total.open)],
          [t('Unexplained', '未解释金额'), describeUnexplained(total)],
        ]}
      />
      <Table
        rows={[...new Set(days.map(({ day }) => day))]}
        total={totalRow}
        empty={t('There is nothing to reconcile in that time.', '该时段无需对账。')}
        columns={[[t('Day', '日期'), String], ...parties.map(columnOf)]}
      />
    </>
  );
}

function Cell(cell: ReconciledDay): JSX.Element {
  const { day, party, name, state, orders } = cell;
  const filter = { [party]: name, since: day, until: day };
  return (
    <>
      <a href={link('discrepancies', { ...filter, state: cell.open > 0 ? undefined : 'all' })}>
        <Badge name={state} tone={TONES[state]} />
      </a>
      {state === 'not-reconciled' && (
        <small>{t(`orders: ${formatCount(orders)}`, `${formatCount(orders)} 笔订单`)}</small>
      )}
      <Unexplained {...cell} filter={filter} />
    </>
  );
}

function Unexplained(props: (ReconciledDay | DaysTotal) & { filter: Query }): JSX.Element | null {
  const count = formatCount(props.open);
  return props.open === 0 ? null : (
    <small>
      <a href={link('discrepancies', props.filter)}>
        {t(`${count} open`, `${count} 条差异`)} · {describeUnexplained(props)}
      </a>
    </small>
  );
}

function describeUnexplained({ open, unexplainedFen, withoutAmount }: ReconciledDay | DaysTotal): string {
  if (withoutAmount === 0) return formatAmount(unexplainedFen);
  if (withoutAmount === open) return t('amount unknown', '金额未知');
  const count = formatCount(withoutAmount);
  return formatAmount(unexplainedFen) + t(`, and ${count} of unknown amount`, `，另有 ${count} 条金额未知`);
}

function reconciledShare({ days, reconciledDays }: DaysTotal): string {
  return t(`${reconciledDays} of ${days} days`, `${reconciledDays} / ${days} 天`);
}
