import stringWidth from 'string-width';
import type { Config } from '../../adapters/settings/schema.js';
import { describeReason, type Reason } from '../../lib/reasons/reason.js';

export function printReport(options: { json?: boolean }, report: unknown, asText: () => string): void {
  console.log(options.json ? JSON.stringify(report, null, 2) : asText());
}

export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, ' ')));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  const pad = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Measuring takes longer than reading the rows, and most cells need none. */
function widthOf(cell: string): number {
  return /^[ -~]*$/.test(cell) ? cell.length : stringWidth(cell);
}

/** For a reader at the terminal, in the configured language. */
export function say(reason: Reason, { language }: Config): string {
  return describeReason(reason, language);
}
