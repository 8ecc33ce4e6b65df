import type { Table } from '../../adapters/sheets/write-sheet.js';
import { describeReason } from '../../lib/reasons/reason.js';
import type { Language } from '../../lib/reasons/terms.js';

/** Each end is a day, or a day with a time. With no `since`, it reaches back to the first record. */
export interface ExportPeriod {
  since?: string;
  until: string;
}

export type Export<Item> = Table<Item> & { period: ExportPeriod };

export function describePeriod({ since, until }: ExportPeriod, language: Language): string {
  return describeReason(
    since === undefined ? { code: 'period-until', until } : { code: 'period-between', since, until },
    language,
  );
}

/** Such as `summary-2026-03-01-to-2026-03-31`. */
export function fileStemOf(name: string, period: ExportPeriod): string {
  return `${name} ${describePeriod(period, 'en')}`.replaceAll(':', '').replaceAll(' ', '-');
}
