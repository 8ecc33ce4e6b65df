import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { DiscrepancyView } from '../../domain/views/books.js';
import type { ClosingReport, DiscrepancyAmounts, DiscrepancyTotals } from '../../domain/views/reports.js';
import { noteText } from '../../engine/records/attribution.js';
import { wholeNumber } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';
import { formatMoney } from '../../lib/money.js';
import { timeFormatter } from '../../lib/time/zoned-time.js';
import { closeDiscrepancies, selectDiscrepancies } from '../../services/books/closing.js';
import {
  discrepancyCursor,
  discrepancyQuery,
  listDiscrepancies,
  openDiscrepancyQuery,
  totalDiscrepancies,
} from '../../services/books/discrepancies.js';
import { discrepancyExport } from '../../services/books/record-exports.js';
import { MAX_LISTED } from '../../services/operations/selection.js';
import { currentActor, withStore } from './context.js';
import { EXIT } from './exit-codes.js';
import { exportTo, withLanguageOption, type ExportOptions } from './exporting.js';
import { collect, DRY_RUN, readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';
import { formatAmount } from './report-text.js';

export function addCommands(program: Command): void {
  const discrepancies = program
    .command('discrepancies')
    .description('see where the outside world contradicts the books');
  const filtering = (name: string, description: string): Command =>
    reportingCommand(discrepancies, name, description)
      .option('--supplier <name>', 'with this supplier')
      .option('--platform <name>', 'with this platform')
      .option('--kind <kinds>', 'of these kinds, separated by commas', collect)
      .option('--since <day>', 'that occurred on this day or later: YYYY-MM-DD')
      .option('--until <day>', 'on this day or earlier')
      .option('--search <number>', 'about this order number or request id');
  const reading = (name: string, description: string): Command =>
    filtering(name, description).option('--all', 'closed ones too').option('--closed', 'only closed ones');

  reading('list', 'list open discrepancies, newest first')
    .option('--limit <count>', 'list at most this many', String(MAX_LISTED))
    .option('--before <position>', 'go on from where the page before ended')
    .action(list);
  reading('totals', 'count open discrepancies, and add up their amounts').action(totals);
  filtering('close', 'mark discrepancies as dealt with')
    .argument('[ids...]', 'or select by the filter options')
    .requiredOption('--note <text>', 'what was done about it')
    .option('--confirm <code>', 'close exactly those that an earlier run counted')
    .option(...DRY_RUN)
    .action(close);
  withLanguageOption(reading('export', 'write open discrepancies to a file'))
    .argument('<file>', 'a new .csv or .xlsx file')
    .action((file: string, options: ExportOptions) =>
      withStore(options, (context) =>
        exportTo(file, options, context.config, (language) =>
          discrepancyExport(context, readOptions(discrepancyQuery, options), language),
        ),
      ),
    );
}

function list(options: CommonOptions & { limit: string; before?: string }): Promise<void> {
  const query = readOptions(discrepancyQuery, options);
  const limit = validate(wholeNumber(1, MAX_LISTED), options.limit, '--limit');
  const before = validate(discrepancyCursor, options.before, '--before');
  return withStore(options, async (context) => {
    const found = await listDiscrepancies(context, query, limit + 1, before);
    const page = found.slice(0, limit);
    printReport(options, page, () => formatList(page, context.config));
    if (!options.json && page.length > 0) console.log(formatTotals(await totalDiscrepancies(context, query)));
    const last = page.at(-1);
    if (last && found.length > limit)
      console.error(`There are more. For the next page, add --before ${last.foundAt}-${last.id}`);
  });
}

function totals(options: CommonOptions): Promise<void> {
  const query = readOptions(discrepancyQuery, options);
  return withStore(options, async (context) => {
    const report = await totalDiscrepancies(context, query);
    printReport(options, report, () => formatTotals(report));
  });
}

function close(
  ids: string[],
  options: CommonOptions & { note: string; confirm?: string; dryRun?: boolean },
): Promise<void> {
  const { confirm, dryRun } = options;
  const request = { actor: currentActor(), note: validate(noteText, options.note, '--note'), confirm };
  const query = { ...readOptions(openDiscrepancyQuery, options), id: ids.length > 0 ? ids : undefined };
  return withStore(options, async (context) => {
    if (dryRun === true || (!query.id && confirm === undefined)) {
      const selection = await selectDiscrepancies(context, query);
      printReport(options, selection, () =>
        selection.count === 0
          ? 'No open discrepancy matches.'
          : `It would close ${formatAmounts(selection)}.\nNothing was closed. To close exactly these, add --confirm ${selection.confirm}`,
      );
      if (!dryRun) process.exitCode = EXIT.badUsage;
      return;
    }
    const report = await closeDiscrepancies(context, query, request);
    printReport(options, report, () => formatClosing(report, query.id !== undefined));
    if (report.notOpen.length + report.changed.length > 0) process.exitCode = EXIT.failed;
  });
}

function formatList(page: DiscrepancyView[], config: Config): string {
  if (page.length === 0) return 'There are none.';
  const time = timeFormatter(config.timezone);
  return formatTable([
    ['ID', 'DAY', 'SUPPLIER', 'PLATFORM', 'ORDER OR REQUEST', 'KIND', 'AMOUNT', 'WHAT'],
    ...page.map(({ id, occurredAt, amountFen, messageCode, closed, ...about }) => [
      ...[id, time(occurredAt).slice(0, 10), about.supplier ?? '', about.platform ?? ''],
      ...[about.outOrderId ?? about.requestId ?? '', about.kind, formatAmount(amountFen)],
      say(messageCode, config) +
        (closed ? ` (closed by ${closed.actor}: ${closed.note ?? ''})` : '') +
        (closed?.lapsedAt ? ' (no longer shown by the statements)' : ''),
    ]),
  ]);
}

function formatTotals(report: DiscrepancyTotals): string {
  return `In all ${formatAmounts(report)}. Open: ${report.open}, with ${formatMoney(report.unexplainedFen)} unexplained.`;
}

function formatAmounts({ count, lossFen, gainFen, withoutAmount }: DiscrepancyAmounts): string {
  return `${count}: losses ${formatMoney(lossFen)}, gains ${formatMoney(gainFen)}, ${withoutAmount} of unknown amount`;
}

function formatClosing({ closed, notOpen, changed }: ClosingReport, wereNamed: boolean): string {
  const lines = formatTable([
    ...(wereNamed ? closed : []).map((id) => [id, 'closed']),
    ...notOpen.map((id) => [id, 'refused: no open discrepancy has this id']),
    ...changed.map((id) => [id, 'refused: its amount has just changed']),
  ]);
  return wereNamed ? lines : `Closed ${closed.length}.\n${lines}`.trimEnd();
}
