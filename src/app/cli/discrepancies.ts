import type { Command } from 'commander';
import type { DiscrepancyView } from '../../domain/views/books.js';
import { noteText } from '../../engine/records/attribution.js';
import { validate } from '../../lib/input/validate.js';
import { formatTime } from '../../lib/time/zoned-time.js';
import { MAX_LISTED } from '../../services/operations/selection.js';
import { closeDiscrepancies, listDiscrepancies } from '../../services/orders/discrepancies.js';
import { discrepancyTable } from '../../services/orders/reports.js';
import { currentActor, withStore } from './context.js';
import { EXIT } from './exit-codes.js';
import { reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';
import { exportTo } from './reports.js';

export function addCommands(program: Command): void {
  const discrepancies = program
    .command('discrepancies')
    .description('see where the outside world contradicts the books');
  reportingCommand(discrepancies, 'list', 'list open discrepancies, newest first')
    .option('--all', 'closed ones too')
    .action(list);
  reportingCommand(discrepancies, 'close', 'mark discrepancies as dealt with')
    .argument('<ids...>')
    .requiredOption('--note <text>', 'what was done about it')
    .action(close);
  reportingCommand(discrepancies, 'export', 'write open discrepancies to a file')
    .argument('<file>', 'a new .csv or .xlsx file')
    .option('--all', 'closed ones too')
    .action((file: string, options: CommonOptions & { all?: boolean }) =>
      withStore(options, (context) =>
        exportTo(file, discrepancyTable(context, options.all ?? false), options),
      ),
    );
}

function list(options: CommonOptions & { all?: boolean }): Promise<void> {
  return withStore(options, async (context) => {
    const found = await listDiscrepancies(context, {
      includeClosed: options.all ?? false,
      limit: MAX_LISTED,
    });
    const rowOf = ({ id, foundAt, messageCode, closed, ...about }: DiscrepancyView): string[] => [
      ...[
        id,
        formatTime(foundAt, context.config.timezone),
        about.platform ?? '',
        about.outOrderId ?? about.requestId ?? '',
      ],
      say(messageCode, context.config) + (closed ? ` (closed by ${closed.actor}: ${closed.note ?? ''})` : ''),
    ];
    const heading = ['ID', 'FOUND', 'PLATFORM', 'ORDER OR REQUEST', 'WHAT'];
    printReport(options, found, () =>
      found.length > 0 ? formatTable([heading, ...found.map(rowOf)]) : 'There are none.',
    );
    if (found.length === MAX_LISTED) console.error(`These are the newest ${MAX_LISTED}.`);
  });
}

function close(ids: string[], options: CommonOptions & { note: string }): Promise<void> {
  const attribution = { actor: currentActor(), note: validate(noteText, options.note, '--note') };
  return withStore(options, async (context) => {
    const report = await closeDiscrepancies(context, ids, attribution);
    printReport(options, report, () =>
      formatTable([
        ...report.closed.map((id) => [id, 'closed']),
        ...report.notOpen.map((id) => [id, 'refused: no open discrepancy has this id']),
      ]),
    );
    if (report.notOpen.length > 0) process.exitCode = EXIT.failed;
  });
}
