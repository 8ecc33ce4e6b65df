import type { Command } from 'commander';
import type { StatementView } from '../../domain/views/statements.js';
import { noteText } from '../../engine/records/attribution.js';
import { validate } from '../../lib/input/validate.js';
import { formatMoney } from '../../lib/money.js';
import { listStatements } from '../../services/statements/queries.js';
import { statementQuery } from '../../services/statements/request.js';
import { currentActor, withApp, withStore } from './context.js';
import { readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';

export function addCommands(program: Command): void {
  const statements = program
    .command('statements')
    .description("manage suppliers' statements and platforms' bills");
  reportingCommand(statements, 'list', 'list those in force, the latest days first')
    .option('--supplier <name>', "only this supplier's")
    .option('--platform <name>', "only this platform's")
    .option('--since <day>', 'YYYY-MM-DD')
    .option('--until <day>', 'YYYY-MM-DD')
    .option('--all', 'withdrawn ones too')
    .action(list);
  reportingCommand(statements, 'withdraw', 'take one back, with what it showed and cleared')
    .argument('<id>')
    .requiredOption('--note <text>', 'why')
    .action(withdraw);
}

function list(options: CommonOptions): Promise<void> {
  const query = readOptions(statementQuery, options);
  return withStore(options, async (context) => {
    const found = await listStatements(context, query);
    printReport(options, found, () => (found.length > 0 ? formatStatements(found) : 'There are none.'));
  });
}

function withdraw(id: string, options: CommonOptions & { note: string }): Promise<void> {
  const attribution = { actor: currentActor(), note: validate(noteText, options.note, '--note') };
  return withApp(options, async (app) => {
    const statement = await app.services.reconciler.withdraw(id, attribution);
    printReport(options, statement, () => formatStatements([statement]));
  });
}

export function formatStatements(statements: StatementView[]): string {
  const rows = statements.map(({ id, supplier, platform, firstDay, lastDay, lines, totals, ...about }) => [
    id,
    supplier === null ? `platform ${platform ?? ''}` : `supplier ${supplier}`,
    firstDay === lastDay ? firstDay : `${firstDay} to ${lastDay}`,
    String(lines),
    ...[
      totals?.chargedFen,
      totals?.refundedFen,
      ...[totals?.feeFen, totals?.otherFen].map((fen) => (supplier === null ? fen : undefined)),
    ].map((fen) => (fen === undefined ? '' : formatMoney(fen))),
    about.isFetched ? '(fetched)' : (about.file ?? ''),
    about.addedBy ?? '',
    about.withdrawn
      ? `withdrawn by ${about.withdrawn.actor}: ${about.withdrawn.note ?? ''}`
      : about.isPruned
        ? 'lines pruned'
        : '',
  ]);
  return formatTable([
    ['ID', 'OF', 'DAYS', 'LINES', 'AMOUNT', 'REFUNDED', 'FEES', 'OTHER', 'FILE', 'BY', ''],
    ...rows,
  ]);
}
