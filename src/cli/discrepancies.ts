import type { Command } from 'commander';
import { validate } from '../input/input-error.js';
import { MAX_LISTED } from '../operations/context.js';
import { closeDiscrepancies } from '../operations/discrepancies.js';
import { discrepancyTable } from '../operations/reports.js';
import { noteText } from '../retry/signature.js';
import type { StoredDiscrepancy } from '../store/discrepancy-store.js';
import { formatTime } from '../time/zoned-time.js';
import { currentActor, reportingCommand, withStore, type CommonOptions } from './context.js';
import { EXIT, formatTable, printReport } from './output.js';
import { exportTo } from './reports.js';

export function addDiscrepancyCommands(program: Command): void {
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
      withStore(options, (books) => exportTo(file, discrepancyTable(books, options.all ?? false), options)),
    );
}

function list(options: CommonOptions & { all?: boolean }): Promise<void> {
  return withStore(options, async ({ store, config: { timezone } }) => {
    const found = await store.discrepancies.list({ includeClosed: options.all ?? false, limit: MAX_LISTED });
    const rowOf = ({
      id,
      foundAt,
      platform = '',
      requestId = '',
      outOrderId = requestId,
      message,
      closed,
    }: StoredDiscrepancy): string[] => [
      id,
      formatTime(foundAt, timezone),
      platform,
      outOrderId,
      closed ? `${message} (closed by ${closed.actor}: ${closed.note ?? ''})` : message,
    ];
    const heading = ['ID', 'FOUND', 'PLATFORM', 'ORDER OR REQUEST', 'WHAT'];
    printReport(options, found, () =>
      found.length > 0 ? formatTable([heading, ...found.map(rowOf)]) : 'There are none.',
    );
    if (found.length === MAX_LISTED) console.error(`These are the newest ${MAX_LISTED}.`);
  });
}

function close(ids: string[], options: CommonOptions & { note: string }): Promise<void> {
  const signature = { actor: currentActor(), note: validate(noteText, options.note, '--note') };
  return withStore(options, async (books) => {
    const report = await closeDiscrepancies(books, ids, signature);
    printReport(options, report, () =>
      formatTable([
        ...report.closed.map((id) => [id, 'closed']),
        ...report.notOpen.map((id) => [id, 'refused: no open discrepancy has this id']),
      ]),
    );
    if (report.notOpen.length > 0) process.exitCode = EXIT.failed;
  });
}
