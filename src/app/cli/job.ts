import type { Command } from 'commander';
import { describeUnknownJob } from '../../engine/job.js';
import { parseJson } from '../../lib/input/json.js';
import { InputError } from '../../lib/reasons/errors.js';
import { hasFailures } from '../../services/operations/job-runner.js';
import { JOBS } from '../config/job-table.js';
import { untilAborted, withApp } from './context.js';
import { EXIT } from './exit-codes.js';
import { reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';
import { hasProgressBar, withProgress } from './progress.js';

export function addCommands(program: Command): void {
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
      if (!JOBS.has(name)) throw new InputError(describeUnknownJob(name, JOBS));
      const { report, wasInterrupted } = await withProgress('{value}/{total}', async (context) => {
        void untilAborted(context.signal).then(() => app.services.drain());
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
    { logs: !hasProgressBar },
  );
}

function rowsOf(report: object): string[][] {
  return Object.entries(report).flatMap(([name, value]: [string, unknown]) => {
    if (!Array.isArray(value)) return [[name, String(value)]];
    if (typeof value[0] === 'string') return [[name, value.join(' ')]];
    const items = value as Record<string, unknown>[];
    // The codes are for `--json`.
    const names = Object.keys(items[0] ?? {}).filter((key) => !key.endsWith('Code'));
    const cellsOf = (item: Record<string, unknown>): string[] =>
      names.map((key) => String((item[key] as number | null) ?? ''));
    return items.length === 0 ? [[name, 'none']] : [names, ...items.map(cellsOf), []];
  });
}
