import type { Command } from 'commander';
import { validate } from '../input/input-error.js';
import { nameOf, pause, resume, type PauseTarget } from '../operations/pauses.js';
import { noteText } from '../retry/signature.js';
import { currentActor, reportingCommand, withStore, type CommonOptions } from './context.js';
import { printReport } from './output.js';

type Options = CommonOptions & PauseTarget & { note?: string };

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
  targeted('resume', 'end a pause').action(runResume);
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
    const { resumed } = await resume(books, options);
    printReport(options, { resumed }, () =>
      resumed.length > 0 ? `Resumed ${resumed.map(nameOf).join(', ')}.` : 'It was not paused.',
    );
  });
}
