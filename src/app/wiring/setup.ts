import { limitsOf } from '../../adapters/settings/limits.js';
import { orderRulesOf } from '../../adapters/settings/order-rules.js';
import type { Config } from '../../adapters/settings/schema.js';
import { WorkerPool } from '../../engine/pool/worker-pool.js';
import { messageOf } from '../../lib/errors.js';
import { createLogger, type LogSink } from '../../lib/logging/logger.js';
import { Redactor } from '../../lib/logging/redaction.js';
import { packageFile } from '../../lib/manifest.js';
import { InputError } from '../../lib/reasons/errors.js';
import type { Setup } from '../../services/operations/context.js';
import { secretsOf } from '../config/secrets.js';
import type { Inspection } from '../worker/main.js';

/** Starts the worker threads, which is where the user's own modules are loaded and checked. */
export async function prepareSetup(config: Config, logSink: LogSink): Promise<Setup> {
  const redactor = new Redactor(secretsOf(config));
  const log = createLogger(config.logLevel, () => redactor, logSink);
  const workerFile = packageFile('dist/bin/worker.js');
  const pool = new WorkerPool({ workerFile, setup: config, threads: config.threads, log, logSink, redactor });

  try {
    const inspection = await (pool.inspect() as Promise<Inspection>).catch((error: unknown) => ({
      problem: `a worker thread could not start: ${redactor.excerpt(messageOf(error))}`,
    }));
    if ('problem' in inspection) throw new InputError(inspection.problem);
    const { suppliers, renewablePlatforms } = inspection;
    const rules = orderRulesOf(config, (name) => suppliers.get(name));
    return { config, rules, limits: limitsOf(config), pool, redactor, renewablePlatforms };
  } catch (error) {
    await pool.close();
    throw error;
  }
}
