import { SingleBar } from 'cli-progress';
import type { Command } from 'commander';
import { InputError } from '../input/input-error.js';
import { parseJson } from '../input/json.js';
import { hasFailures } from '../operations/job-runner.js';
import type { JobContext } from '../retry/job.js';
import { describeUnknownJob } from '../wiring/job-table.js';
import {
  currentActor,
  reportingCommand,
  stopSignal,
  untilAborted,
  withApp,
  withoutLog,
  type CommonOptions,
} from './context.js';
import { EXIT, formatTable, printReport } from './output.js';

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
  const signal = stopSignal();
  const bar = process.stderr.isTTY
    ? new SingleBar({ format: '{bar} {value}/{total}', gracefulExit: false })
    : undefined;
  // Log lines would tear the bar apart, and the history has what they would say.
  const quieten = bar && withoutLog;

  await withApp(
    options,
    async (app) => {
      if (!app.jobs.has(name)) throw new InputError(describeUnknownJob(name));
      void untilAborted(signal).then(() => app.drain());
      const context = { actor: currentActor(), signal, onProgress: bar && drawOn(bar) };
      const report = await app.jobRunner.run(name, parameters, context).finally(() => bar?.stop());
      printReport(options, report, () => formatTable(rowsOf(report)));
      if (signal.aborted) console.error('budan: interrupted; the report covers only what had been started');
      if (signal.aborted || hasFailures(report)) process.exitCode = EXIT.failed;
    },
    quieten,
  );
}

function drawOn(bar: SingleBar): JobContext['onProgress'] {
  return (done, total) => {
    if (total === 0) return;
    if (!bar.isActive) bar.start(total, done);
    bar.setTotal(Math.max(total, done));
    bar.update(done);
  };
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
