import type { Command } from 'commander';
import { neverBlockOn } from '../logging/log-output.js';
import { loadConfigWithJobs } from '../wiring/job-table.js';
import { Service } from '../wiring/service.js';
import { stopSignal, untilAborted, withConfigOption, type CommonOptions } from './context.js';
import { EXIT, logSinkFor } from './output.js';

export function addServeCommand(program: Command): void {
  withConfigOption(
    program.command('serve').description('migrate the database, then run intake, workers and jobs'),
  ).action(serve);
}

async function serve(options: CommonOptions): Promise<void> {
  const stopping = stopSignal();
  neverBlockOn(process.stdout);
  neverBlockOn(process.stderr);
  const config = loadConfigWithJobs(options.config);
  const starting = Service.start(config, logSinkFor(process.stdout, config.timezone));
  // Listened for from the start, since an unhandled SIGHUP ends the process.
  process.on(
    'SIGHUP',
    () =>
      void starting.then(
        (service) => service.reload(() => loadConfigWithJobs(options.config)),
        () => undefined,
      ),
  );
  const service = await starting;

  await untilAborted(stopping);
  service.log.info('stopping; waiting for the calls in flight');
  if (await service.stop()) {
    service.log.info('stopped');
  } else {
    service.log.error('stopped before every outcome was recorded; those orders resume when their leases end');
    process.exitCode = EXIT.failed;
  }
}
