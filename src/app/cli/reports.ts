import type { Command } from 'commander';
import { reconciledDays, reconciledQuery } from '../../services/books/reconciled-days.js';
import { reconciledExport, summaryExport } from '../../services/books/report-exports.js';
import { summarise, summaryQuery, summaryRows } from '../../services/books/summary.js';
import { withStore } from './context.js';
import { exportTo, withLanguageOption, type ExportOptions } from './exporting.js';
import { readOptions, reportingCommand } from './options.js';
import { printReport } from './output.js';
import { formatReconciled, formatSummary } from './report-text.js';

type Options = ExportOptions & { output?: string };

export function addCommands(program: Command): void {
  periodCommand(program, 'summary', 'counts, revenue, cost and margin by platform, supplier and product')
    .option('--by <period>', 'day or month', 'day')
    .option('--totals', "with --json: an object with the rows, their totals and the platforms' fees")
    .action(summary);
  periodCommand(program, 'reconciled', 'how far each day is reconciled, by supplier and platform').action(
    reconciled,
  );
}

function periodCommand(program: Command, name: string, description: string): Command {
  return withLanguageOption(
    reportingCommand(program, name, description)
      .option('--since <day>', 'YYYY-MM-DD; by default the first of the month')
      .option('--until <day>', 'by default today')
      .option('--output <file>', 'write it to a new .csv or .xlsx file'),
  );
}

function summary(options: Options & { totals?: boolean }): Promise<void> {
  const query = readOptions(summaryQuery, options);
  return withStore(options, async (context) => {
    const { config } = context;
    if (options.output !== undefined) {
      await exportTo(options.output, options, config, async (language) =>
        summaryExport(await summarise(context, query), language),
      );
    } else if (options.json && !options.totals) {
      printReport(options, await summaryRows(context, query), String);
    } else {
      const report = await summarise(context, query);
      printReport(options, report, () => formatSummary(report, config));
    }
  });
}

function reconciled(options: Options): Promise<void> {
  const query = readOptions(reconciledQuery, options);
  return withStore(options, async (context) => {
    const report = await reconciledDays(context, query);
    if (options.output === undefined) printReport(options, report, () => formatReconciled(report));
    else
      await exportTo(options.output, options, context.config, (language) =>
        reconciledExport(report, language),
      );
  });
}
