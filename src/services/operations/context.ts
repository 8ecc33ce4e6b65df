import type { Config } from '../../adapters/settings/schema.js';
import type { Store } from '../../adapters/store/store.js';
import type { OrderRules } from '../../domain/orders/rules.js';
import type { Limits } from '../../engine/destinations/gate.js';
import type { WorkerPool } from '../../engine/pool/worker-pool.js';
import type { Redactor } from '../../lib/logging/redaction.js';

/** What every operation needs, whether a command or the admin API asks for it. */
export interface ServiceContext {
  store: Store;
  config: Config;
}

/** A configuration that has been shown to work, with all that is made from it. A reload replaces it whole. */
export interface Setup {
  config: Config;
  rules: OrderRules;
  limits: Map<string, Limits>;
  pool: Pick<WorkerPool<Config>, 'run' | 'close' | 'tasks'>;
  redactor: Redactor;
  /** The platforms that have a `renewToken` method. */
  renewablePlatforms?: ReadonlySet<string>;
}
