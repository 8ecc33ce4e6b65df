import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { ContainerInstance, Token } from 'typedi';
import { databaseUrl, type Config } from '../config/schema.js';
import { stateFolderOf } from '../config/state-folder.js';
import { InputError } from '../input/input-error.js';
import { createLogger, type LogSink } from '../logging/logger.js';
import { Activity } from '../monitoring/activity.js';
import { Meters } from '../monitoring/meters.js';
import { JobRunner } from '../operations/job-runner.js';
import { DESTINATION_SYNC_MS, DestinationSync } from '../retry/destination-sync.js';
import { secureRandom } from '../retry/ids.js';
import type { Job } from '../retry/job.js';
import { HEARTBEAT_MS } from '../store/guard/membership.js';
import { PRESENCE_EVERY_MS } from '../store/process-store.js';
import { Store } from '../store/store.js';
import { systemClock } from '../time/clock.js';
import { Routine } from '../time/routine.js';
import { createAppContainer } from './app-container.js';
import { createJobs } from './job-table.js';
import { prepareSetup, type Setup } from './setup.js';
import { DESTINATIONS, ENGINES, LOG, MESSAGE_ENGINE, ORDER_ENGINE, STORE } from './tokens.js';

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
  readonly jobs: ReadonlyMap<string, Job>;
  readonly jobRunner: JobRunner;
  readonly meters: Meters;
  private readonly activity: Activity;
  private readonly savingActivity: Routine;
  private readonly announcing: Routine;
  private readonly beating: Routine;
  private readonly container: ContainerInstance;
  private readonly sync: DestinationSync;
  private readonly syncing: Routine;
  private retiredPools: Promise<unknown> = Promise.resolve();

  private constructor(
    private setup: Setup,
    store: Store,
    private readonly logSink: LogSink,
  ) {
    const log = createLogger(setup.config.logLevel, () => this.setup.redactor, logSink);
    this.container = createAppContainer(() => this.setup, store, {
      log,
      clock: systemClock,
      random: secureRandom,
    });
    this.jobs = createJobs(this.container);
    this.jobRunner = new JobRunner(this.jobs, store.jobRuns, log);
    this.activity = new Activity(store.activity);
    this.meters = new Meters(this.activity);
    this.get(ORDER_ENGINE).runner.on('committed', (change) => this.meters.noteOrder(change));
    this.get(MESSAGE_ENGINE).runner.on('committed', (change) => this.meters.noteMessage(change));
    this.savingActivity = new Routine(
      systemClock,
      SAVE_ACTIVITY_MS,
      () => this.activity.save(),
      (error) => log.debug({ err: error }, 'could not save the counts for the charts'),
    );
    this.announcing = new Routine(
      systemClock,
      PRESENCE_EVERY_MS,
      () => store.processes.announce(NODE),
      (error) => log.debug({ err: error }, 'could not announce this process'),
    );
    this.beating = new Routine(
      systemClock,
      HEARTBEAT_MS,
      () => store.guard.beat(),
      (error) => log.error({ err: error }, 'a heartbeat failed'),
    );
    this.sync = new DestinationSync(this.get(DESTINATIONS), store.destinations, NODE, systemClock);
    // An outage is reported by the work that it holds up.
    this.syncing = new Routine(
      systemClock,
      DESTINATION_SYNC_MS,
      () => this.sync.run(),
      (error) => log.debug({ err: error }, 'could not read the pauses'),
    );
  }

  static async open(config: Config, logSink: LogSink, { isNode = false } = {}): Promise<App> {
    const setup = await prepareSetup(config, logSink);
    let store: Store | undefined;
    try {
      store = await Store.open(databaseUrl(config), systemClock);
      const app = new App(setup, store, logSink);
      await app.sync.obeyPauses();
      store.guard.attend({ name: NODE, isNode, folder: stateFolderOf(config), random: secureRandom });
      await (isNode ? store.guard.beat() : store.guard.beatUntilVouchedFor());
      app.beating.startAfter(HEARTBEAT_MS);
      app.syncing.startAfter(DESTINATION_SYNC_MS);
      app.savingActivity.startAfter(SAVE_ACTIVITY_MS);
      app.announcing.startAfter(0);
      return app;
    } catch (error) {
      await Promise.all([setup.pool.close(), store?.close()]);
      throw error;
    }
  }

  get config(): Config {
    return this.setup.config;
  }

  get<Part>(token: Token<Part>): Part {
    return this.container.get(token);
  }

  /** All or nothing. Calls in flight end on the old threads, with the old settings. */
  async reconfigure(config: Config): Promise<void> {
    for (const [name, read] of Object.entries(FIXED_SETTINGS)) {
      if (!isDeepStrictEqual(read(config), read(this.config)))
        throw new InputError(`changing ${name} needs a restart`);
    }
    const retired = this.setup;
    this.setup = await prepareSetup(config, this.logSink);
    this.get(LOG).level = config.logLevel;
    this.get(DESTINATIONS).configure(this.setup.limits);
    this.retiredPools = Promise.all([this.retiredPools, retired.pool.close()]);
  }

  /** Claims nothing more, and records the calls in flight. False if some outcome could not be recorded. */
  async drain(): Promise<boolean> {
    this.get(DESTINATIONS).stop();
    const drained = await Promise.all(ENGINES.map((engine) => this.get(engine).runner.stop()));
    return !drained.includes(false);
  }

  async close(): Promise<void> {
    await Promise.all([
      this.syncing.stop(),
      this.savingActivity.stop(),
      this.announcing.stop(),
      this.beating.stop(),
    ]);
    // If the database is away, the report expires by itself.
    await Promise.allSettled([
      this.sync.withdraw(),
      this.activity.save(),
      this.get(STORE).guard.leave(),
      this.get(STORE).processes.withdraw(NODE),
      this.setup.pool.close(),
      this.retiredPools,
    ]);
    await this.get(STORE).close();
  }
}
