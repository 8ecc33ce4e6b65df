import type { Command } from 'commander';
import { InputError } from '../input/input-error.js';
import { parseJson } from '../input/json.js';
import { hasFailures } from '../operations/job-runner.js';
import { describeUnknownJob } from '../wiring/job-table.js';
import { reportingCommand, untilAborted, withApp, withoutLog, type CommonOptions } from './context.js';
import { EXIT, formatTable, printReport } from './output.js';
import { hasProgressBar, withProgress } from './progress.js';

export function addJobCommands(program: Command): void {
  reportingCommand(
    program.command('job').description('run jobs'),
    'run',
    'run one job to its end in this process',
  )
    .argument('<name>', 'such as retry-failed-orders')
    .argument('[json]', 'the parameters', '{}')
    .action(runJob);
}

async function runJob(name: string, json: string, options: CommonOptions): Promise<void> {
  const parameters = parseJson(json);
  await withApp(
    options,
    async (app) => {
      if (!app.jobs.has(name)) throw new InputError(describeUnknownJob(name));
      const { report, wasInterrupted } = await withProgress('{value}/{total}', async (context) => {
        void untilAborted(context.signal).then(() => app.drain());
        return {
          report: await app.jobRunner.run(name, parameters, context),
          wasInterrupted: context.signal.aborted,
        };
      });
      printReport(options, report, () => formatTable(rowsOf(report)));
      if (wasInterrupted) console.error('budan: interrupted; the report covers only what had been started');
      if (wasInterrupted || hasFailures(report)) process.exitCode = EXIT.failed;
    },
    // Log lines would tear the bar apart, and the history has what they would say.
    hasProgressBar ? withoutLog : undefined,
  );
}

function rowsOf(report: object): string[][] {
  return Object.entries(report).flatMap(([name, value]: [string, unknown]) => {
    if (!Array.isArray(value)) return [[name, String(value)]];
    if (typeof value[0] === 'string') return [[name, value.join(' ')]];
    const items = value as Record<string, string | number | boolean | null>[];
    return items.length === 0
      ? [[name, 'none']]
      : [
          Object.keys(items[0] ?? {}),
          ...items.map((item) => Object.values(item).map((cell) => String(cell ?? ''))),
          [],
        ];
  });
}
