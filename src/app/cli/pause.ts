import type { Command } from 'commander';
import { noteText } from '../../engine/records/attribution.js';
import { validate } from '../../lib/input/validate.js';
import { formatTime } from '../../lib/time/zoned-time.js';
import { nameOf, pause, pauseEnd, pauseTarget, resume } from '../../services/operations/pauses.js';
import { currentActor, withStore } from './context.js';
import { readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';

type Options = CommonOptions & { note?: string; until?: string; supplier?: string; keepOthers?: boolean };

export function addCommands(program: Command): void {
  const targeted = (name: string, description: string): Command =>
    reportingCommand(program, name, description)
      .option('--supplier <name>', 'this supplier')
      .option('--carrier <name>', 'only its new requests for this carrier')
      .option('--province <name>', 'only those for this province')
      .option('--product <name>', 'only those for this product')
      .option('--platform <name>', "this platform's callbacks")
      .option('--app <name>', 'deliveries to this app')
      .option('--all', 'every supplier, platform and app');
  targeted('pause', 'stop calling a supplier, a platform, an app or everything, on all nodes')
    .option('--note <text>', 'why')
    .option('--until <time>', 'end by itself at this time, or after a duration such as 8h')
    .action(runPause);
  targeted('resume', 'end a pause; with --all, every pause')
    .option('--keep-others', 'with --all: end only the pause of everything')
    .action(runResume);
}

function runPause(options: Options): Promise<void> {
  const attribution = { actor: currentActor(), note: validate(noteText.optional(), options.note, '--note') };
  return withStore(options, async (context) => {
    const { timezone } = context.config;
    const until = validate(pauseEnd(timezone).optional(), options.until, '--until');
    const report = await pause(context, readOptions(pauseTarget, options), { ...attribution, until });
    const end = until === undefined ? '' : ` until ${formatTime(until, timezone)}`;
    printReport(
      options,
      report,
      () =>
        `Paused ${report.paused.map(nameOf).join()}${end}. Orders and messages are still taken, and calls in flight will end.`,
    );
  });
}

function runResume(options: Options): Promise<void> {
  return withStore(options, async (context) => {
    const ended = await resume(context, {
      ...readOptions(pauseTarget, options),
      keepOthers: options.keepOthers,
    });
    const resumed = ended.map(({ destination }) => destination);
    printReport(options, { resumed }, () => {
      if (ended.length === 0)
        return (
          'It was not paused.' +
          (options.supplier === undefined ? '' : ' `budan status` lists the pauses of its parts.')
        );
      const rows = ended.map(({ destination, actor, note }) => [
        nameOf(destination),
        `paused by ${actor}`,
        note ?? '',
      ]);
      return `Resumed ${resumed.map(nameOf).join(', ')}.\n${formatTable(rows)}`;
    });
  });
}
