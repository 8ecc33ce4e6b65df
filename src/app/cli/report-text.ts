import type { Config } from '../../adapters/settings/schema.js';
import type {
  DaysTotal,
  KnownSales,
  ReconciledDay,
  ReconciledReport,
  SummaryReport,
} from '../../domain/views/reports.js';
import { formatMoney } from '../../lib/money.js';
import { labelOf } from '../../lib/reasons/terms.js';
import { formatTable, say } from './output.js';

export function formatAmount(fen: number | null): string {
  return fen === null ? 'unknown' : formatMoney(fen);
}

export function formatSummary(
  { since, until, rows, total, fees, notes }: SummaryReport,
  config: Config,
): string {
  const sales = formatTable([
    'PERIOD PLATFORM SUPPLIER PRODUCT ORDERS SUCCEEDED FAILED REVERSED UNFINISHED REVENUE COST MARGIN'
      .split(' ')
      .concat('WITHOUT MARGIN'),
    ...rows.map((row) => [row.period, row.platform, row.supplier ?? '', row.product, ...cellsOf(row)]),
    ['Total', '', '', '', ...cellsOf(total)],
  ]);
  return [
    `${since} to ${until}`,
    rows.length > 0 ? sales : 'No orders arrived in that time.',
    ...fees.map(
      ({ platform, billedDays, feeFen, otherFen }) =>
        `Apart from the margin, ${platform}'s bills for ${billedDays} of these days: ` +
        `fees ${formatMoney(feeFen)}, other entries ${formatMoney(otherFen)}`,
    ),
    ...notes.map(({ noteCode }) => `Note: ${say(noteCode, config)}`),
  ].join('\n');
}

function cellsOf(sales: KnownSales): string[] {
  return [
    ...[sales.orders, sales.succeeded, sales.failed, sales.reversed, sales.unfinished].map(String),
    ...[sales.revenueFen, sales.costFen, sales.marginFen].map(formatAmount),
    String(sales.withoutMargin),
  ];
}

export function formatReconciled({ since, until, days, parties, total }: ReconciledReport): string {
  if (days.length === 0) return `There is nothing to reconcile from ${since} to ${until}.`;
  const totalRow = (name: string, sums: DaysTotal): string[] => [
    ...['Total', name, `${sums.reconciledDays} of ${sums.days} days reconciled`, ''],
    ...unexplainedCells(sums),
  ];
  const table = formatTable([
    ['DAY', 'WITH', 'STATE', 'ORDERS', 'OPEN DISCREPANCIES', 'UNEXPLAINED', 'WITHOUT AMOUNT'],
    ...days.map((cell) => [
      ...[
        cell.day,
        `${cell.party} ${cell.name}`,
        labelOf(cell.state, 'en').toLowerCase(),
        String(cell.orders),
      ],
      ...unexplainedCells(cell),
    ]),
    ...parties.map((sums) => totalRow(`${sums.party} ${sums.name}`, sums)),
    totalRow('all', total),
  ]);
  return `${since} to ${until}\n${table}`;
}

function unexplainedCells({ open, unexplainedFen, withoutAmount }: ReconciledDay | DaysTotal): string[] {
  if (open === 0) return [];
  return [String(open), formatAmount(withoutAmount === open ? null : unexplainedFen), String(withoutAmount)];
}
