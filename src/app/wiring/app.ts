import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { databaseUrl } from '../../adapters/settings/database-url.js';
import type { Config } from '../../adapters/settings/schema.js';
import { stateFolderOf } from '../../adapters/settings/witness-folder.js';
import { HEARTBEAT_MS } from '../../adapters/store/guard/membership.js';
import { PRESENCE_EVERY_MS } from '../../adapters/store/monitoring/process-store.js';
import { Store } from '../../adapters/store/store.js';
import type { Job } from '../../engine/job.js';
import { secureRandom } from '../../lib/ids.js';
import { createLogger, type LogSink } from '../../lib/logging/logger.js';
import { InputError } from '../../lib/reasons/errors.js';
import { systemClock } from '../../lib/time/clock.js';
import { RepeatingTask } from '../../lib/time/repeating-task.js';
import { refuseMissingKeys } from '../../services/cards/key-rotation.js';
import { TOKEN_SYNC_MS } from '../../services/credentials/access-tokens.js';
import { Activity } from '../../services/monitoring/activity.js';
import { Metrics } from '../../services/monitoring/metrics.js';
import type { Setup } from '../../services/operations/context.js';
import { DESTINATION_SYNC_MS, DestinationSync } from '../../services/operations/destination-sync.js';
import { JobRunner } from '../../services/operations/job-runner.js';
import { Services } from '../../services/services.js';
import { loadJobs } from '../config/job-table.js';
import { prepareSetup } from './setup.js';

const FIXED_SETTINGS: Record<string, (config: Config) => unknown> = {
  database: databaseUrl,
  stateFolder: ({ stateFolder }) => stateFolder,
  listen: ({ listen }) => listen,
  'admin.listen': ({ admin }) => admin?.listen,
  'xxlJob.listen': ({ xxlJob }) => xxlJob?.listen,
};
const NODE = `${hostname()}:${process.pid}`;
const SAVE_ACTIVITY_MS = 2000;

/** One process's parts, from start to end. It listens on no port and takes up no work by itself. */
export class App {
  readonly services: Services;
  readonly jobRunner: JobRunner;
  readonly metrics: Metrics;
  private readonly activity: Activity;
  private readonly sync: DestinationSync;
  private readonly tasks: RepeatingTask[] = [];
  private retiredPools: Promise<unknown> = Promise.resolve();

  private constructor(
    private setup: Setup,
    store: Store,
    createJobs: (services: Services) => Map<string, Job>,
    private readonly logSink: LogSink,
  ) {
    const log = createLogger(setup.config.logLevel, () => this.setup.redactor, logSink);
    this.services = new Services(() => this.setup, store, { log, clock: systemClock, random: secureRandom });
    this.jobRunner = new JobRunner(createJobs(this.services), store.jobRuns, log);
    this.sync = new DestinationSync(
      this.services.runtime.destinations,
      store.destinations,
      NODE,
      systemClock,
      this.services.routeMonitor,
    );
    this.activity = new Activity(store.activity);
    this.metrics = new Metrics(this.activity);
    this.services.orderEngine.events.on('committed', (change) => this.metrics.noteOrder(change));
    this.services.messageEngine.events.on('committed', (change) => this.metrics.noteMessage(change));
  }

  static async open(config: Config, logSink: LogSink, { isNode = false } = {}): Promise<App> {
    const [setup, createJobs] = await Promise.all([prepareSetup(config, logSink), loadJobs()]);
    let store: Store | undefined;
    try {
      store = await Store.open(databaseUrl(config), systemClock);
      await refuseMissingKeys({ store, config });
      const app = new App(setup, store, createJobs, logSink);
      await app.start(isNode);
      return app;
    } catch (error) {
      await Promise.all([setup.pool.close(), store?.close()]);
      throw error;
    }
  }

  get config(): Config {
    return this.setup.config;
  }

  /** All or nothing. Calls in flight end on the old threads, with the old settings. */
  async reconfigure(config: Config): Promise<void> {
    for (const [name, read] of Object.entries(FIXED_SETTINGS)) {
      if (!isDeepStrictEqual(read(config), read(this.config)))
        throw new InputError(`changing ${name} needs a restart`);
    }
    await refuseMissingKeys({ store: this.services.store, config });
    const retired = this.setup;
    this.setup = await prepareSetup(config, this.logSink);
    this.services.runtime.log.level = config.logLevel;
    this.services.runtime.destinations.configure(this.setup.limits);
    this.services.accessTokens.configure();
    this.retiredPools = Promise.all([this.retiredPools, retired.pool.close()]);
  }

  async close(): Promise<void> {
    const { store } = this.services;
    await Promise.all(this.tasks.map((task) => task.stop()));
    // If the database is away, the reports expire by themselves.
    const lastWords = [
      this.sync.withdraw(),
      this.activity.save(),
      this.services.routeMonitor.save(),
      store.guard.leave(),
      store.processes.withdraw(NODE),
    ];
    await Promise.allSettled([...lastWords, this.setup.pool.close(), this.retiredPools]);
    await store.close();
  }

  private async start(isNode: boolean): Promise<void> {
    const { store, runtime, accessTokens, routeMonitor } = this.services;
    await this.sync.obeyPauses();
    await accessTokens.sync();
    await routeMonitor.load();
    store.guard.attend({ name: NODE, isNode, folder: stateFolderOf(this.config), random: secureRandom });
    await (isNode ? store.guard.beat() : store.guard.beatUntilVouchedFor());

    // An outage is reported by the guard, and by the work that it holds up.
    const repeat = (what: string, everyMs: number, work: () => Promise<unknown>, firstMs = everyMs): void => {
      const onError = (err: unknown): void => runtime.log.debug({ err }, `could not ${what}`);
      this.tasks.push(new RepeatingTask(systemClock, everyMs, work, onError).startAfter(firstMs));
    };
    repeat('make a heartbeat', HEARTBEAT_MS, () => store.guard.beat());
    repeat('read the pauses', DESTINATION_SYNC_MS, () => this.sync.run());
    repeat('read the access tokens', TOKEN_SYNC_MS, () => accessTokens.sync());
    repeat('save the counts for the charts', SAVE_ACTIVITY_MS, () => this.activity.save());
    repeat('save the figures of the routes', SAVE_ACTIVITY_MS, () => routeMonitor.save());
    repeat('announce this process', PRESENCE_EVERY_MS, () => store.processes.announce(NODE), 0);
  }
}
