import { limitHeapGrowth } from '../../lib/heap.js';
import { neverBlockOn } from '../../lib/logging/log-output.js';
import { loadConfig } from '../config/load.js';
import { Service } from '../wiring/service.js';
import { stopSignal, untilAborted } from './context.js';
import { EXIT } from './exit-codes.js';
import { logSinkFor } from './log-sink.js';
import type { CommonOptions } from './options.js';

export async function serve(options: CommonOptions): Promise<void> {
  const stopping = stopSignal();
  neverBlockOn(process.stdout);
  neverBlockOn(process.stderr);
  const config = loadConfig(options.config);
  const starting = logSinkFor(process.stdout, config.timezone).then((sink) => Service.start(config, sink));
  // Listened for from the start, since an unhandled SIGHUP ends the process.
  const reload = (service: Service): Promise<void> => service.reload(() => loadConfig(options.config));
  process.on('SIGHUP', () => void starting.then(reload, () => undefined));
  const service = await starting;
  limitHeapGrowth();

  await untilAborted(stopping);
  service.log.info('stopping; waiting for the calls in flight');
  if (await service.stop()) {
    service.log.info('stopped');
  } else {
    service.log.error('stopped before every outcome was recorded; those orders resume when their leases end');
    process.exitCode = EXIT.failed;
  }
}
