import type { Command } from 'commander';
import { validate } from '../input/input-error.js';
import { nameOf, pause, resume, type PauseTarget } from '../operations/pauses.js';
import { noteText } from '../retry/signature.js';
import { currentActor, reportingCommand, withStore, type CommonOptions } from './context.js';
import { formatTable, printReport } from './output.js';

type Options = CommonOptions & PauseTarget & { note?: string; keepOthers?: boolean };

export function addPauseCommands(program: Command): void {
  const targeted = (name: string, description: string): Command =>
    reportingCommand(program, name, description)
      .option('--supplier <name>', 'this supplier')
      .option('--platform <name>', "this platform's callbacks")
      .option('--app <name>', 'deliveries to this app')
      .option('--all', 'every supplier, platform and app');
  targeted('pause', 'stop calling a supplier, a platform, an app or everything, on all nodes')
    .option('--note <text>', 'why')
    .action(runPause);
  targeted('resume', 'end a pause; with --all, every pause')
    .option('--keep-others', 'with --all: end only the pause of everything')
    .action(runResume);
}

function runPause(options: Options): Promise<void> {
  const signature = { actor: currentActor(), note: validate(noteText.optional(), options.note, '--note') };
  return withStore(options, async (books) => {
    const report = await pause(books, options, signature);
    printReport(
      options,
      report,
      () =>
        `Paused ${report.paused.map(nameOf).join()}. Orders and messages are still taken, and calls in flight will end.`,
    );
  });
}

function runResume(options: Options): Promise<void> {
  return withStore(options, async (books) => {
    const ended = await resume(books, options);
    const resumed = ended.map(({ destination }) => destination);
    printReport(options, { resumed }, () => {
      if (ended.length === 0) return 'It was not paused.';
      const rows = ended.map(({ destination, actor, note }) => [
        nameOf(destination),
        `paused by ${actor}`,
        note ?? '',
      ]);
      return `Resumed ${resumed.map(nameOf).join(', ')}.\n${formatTable(rows)}`;
    });
  });
}
