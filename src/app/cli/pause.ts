import type { Command } from 'commander';
import { noteText } from '../../engine/records/attribution.js';
import { validate } from '../../lib/input/validate.js';
import { nameOf, pause, resume, type PauseTarget } from '../../services/operations/pauses.js';
import { currentActor, withStore } from './context.js';
import { reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';

type Options = CommonOptions & PauseTarget & { note?: string; keepOthers?: boolean };

export function addCommands(program: Command): void {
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
  const attribution = { actor: currentActor(), note: validate(noteText.optional(), options.note, '--note') };
  return withStore(options, async (context) => {
    const report = await pause(context, options, attribution);
    printReport(
      options,
      report,
      () =>
        `Paused ${report.paused.map(nameOf).join()}. Orders and messages are still taken, and calls in flight will end.`,
    );
  });
}

function runResume(options: Options): Promise<void> {
  return withStore(options, async (context) => {
    const ended = await resume(context, options);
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
