import type { Command } from 'commander';
import type { Table } from '../../adapters/sheets/write-sheet.js';
import type { SummaryRow } from '../../domain/views/books.js';
import { summarise, SUMMARY_COLUMNS, summaryQuery } from '../../services/orders/reports.js';
import { withStore } from './context.js';
import { readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';

export function addCommands(program: Command): void {
  reportingCommand(program, 'summary', 'counts, revenue, cost and margin by platform, supplier and product')
    .option('--by <period>', 'day or month', 'day')
    .option('--since <day>', 'YYYY-MM-DD; by default the first of the month')
    .option('--until <day>', 'by default today')
    .option('--output <file>', 'write it to a new .csv or .xlsx file')
    .action((options: CommonOptions & { output?: string }) =>
      withStore(options, async (context) => {
        const rows = await summarise(context, readOptions(summaryQuery, options));
        if (options.output === undefined) printReport(options, rows, () => formatSummary(rows));
        else await exportTo(options.output, { columns: SUMMARY_COLUMNS, pages: [rows] }, options);
      }),
    );
}

export async function exportTo<Item>(
  file: string,
  table: Table<Item>,
  options: CommonOptions,
): Promise<void> {
  const { writeSheet, formatOfFile } = await import('../../adapters/sheets/write-sheet.js');
  const rows = await writeSheet(file, formatOfFile(file), table);
  printReport(options, { file, rows }, () => `Wrote ${rows} ${rows === 1 ? 'row' : 'rows'} to ${file}.`);
}

function formatSummary(rows: SummaryRow[]): string {
  if (rows.length === 0) return 'No orders arrived in that time.';
  const cellsOf = (row: SummaryRow): string[] =>
    SUMMARY_COLUMNS.map(([header, cell]) =>
      header.endsWith('Yuan') ? Number(cell(row)).toFixed(2) : String(cell(row) ?? ''),
    );
  return formatTable([SUMMARY_COLUMNS.map(([header]) => header), ...rows.map(cellsOf)]);
}
