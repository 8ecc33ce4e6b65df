// Exports of figures. Their totals are the last rows, and name the period.
import type {
  DaysTotal,
  PlatformFees,
  ReconciledDay,
  ReconciledReport,
  SummaryReport,
} from '../../domain/views/reports.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { termIn, type Language } from '../../lib/reasons/terms.js';
import { asTheyAre, inLanguage, inYuan } from './export-columns.js';
import { describePeriod, type Export, type ExportPeriod } from './export-period.js';

type SummaryLine = Partial<SummaryReport['rows'][number] & PlatformFees & { note: string }>;
type DayLine = Partial<ReconciledDay & DaysTotal>;

export function summaryExport(report: SummaryReport, language: Language): Export<SummaryLine> {
  const { rows, total, fees, notes } = report;
  const lines: SummaryLine[] = [
    ...rows,
    { period: titleOf('total', report, language), ...total },
    ...fees.map((line) => ({ period: titleOf('fees', report, language), ...line })),
    ...notes.map(({ noteCode }) => ({ note: describeReason(noteCode, language) })),
  ];
  return {
    period: report,
    columns: inLanguage<SummaryLine>(language, [
      ...asTheyAre<SummaryLine>('period', 'platform', 'supplier', 'product'),
      ...asTheyAre<SummaryLine>('orders', 'succeeded', 'failed', 'unfinished'),
      ...inYuan<SummaryLine>('revenueFen', 'costFen', 'marginFen'),
      ...asTheyAre<SummaryLine>('withoutMargin', 'reversed'),
      ...inYuan<SummaryLine>('feeFen', 'otherFen'),
      ...asTheyAre<SummaryLine>('billedDays', 'note'),
    ]),
    pages: [lines],
  };
}

export function reconciledExport(report: ReconciledReport, language: Language): Export<DayLine> {
  const totals = [...report.parties, report.total];
  return {
    period: report,
    columns: inLanguage<DayLine>(language, [
      ...asTheyAre<DayLine>('day'),
      ['party', ({ party }) => party && termIn(language, party)],
      ...asTheyAre<DayLine>('name'),
      ['state', ({ state }) => state && termIn(language, state)],
      ...asTheyAre<DayLine>('orders', 'open'),
      ...inYuan<DayLine>('unexplainedFen'),
      ...asTheyAre<DayLine>('withoutAmount', 'days', 'reconciledDays'),
    ]),
    pages: [report.days, totals.map((total) => ({ day: titleOf('total', report, language), ...total }))],
  };
}

function titleOf(term: 'total' | 'fees', period: ExportPeriod, language: Language): string {
  return `${termIn(language, term)} ${describePeriod(period, language)}`;
}
