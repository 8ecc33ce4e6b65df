import { ContainerInstance, type Token } from 'typedi';
import { databaseUrl, type Config } from '../config/schema.js';
import { createLogger, type LogSink } from '../logging/logger.js';
import { Intake } from '../orders/intake.js';
import { Operator } from '../orders/operator.js';
import { createOrderRunner, type PerformOrderTask } from '../orders/order-runner.js';
import type { OrderRules } from '../orders/rules.js';
import { Backlog } from '../retry/backlog.js';
import { Destinations } from '../retry/destinations.js';
import { secureRandom } from '../retry/ids.js';
import type { Job } from '../retry/job.js';
import { Store } from '../store/store.js';
import { systemClock as clock } from '../time/clock.js';
import { createJobs } from './job-table.js';
import { prepareSetup, type Setup } from './setup.js';
import { BACKLOG, DESTINATIONS, INTAKE, LOG, OPERATOR, RUNNER, SETUP, STORE } from './tokens.js';

/** The parts of one process, wired together. It listens on no port and starts no work by itself. */
export class App {
  readonly jobs: ReadonlyMap<string, Job>;
  private readonly container = new ContainerInstance('app');

  private constructor(
    private setup: Setup,
    store: Store,
    private readonly logSink: LogSink,
  ) {
    const rules = (): OrderRules => this.setup.rules;
    const perform: PerformOrderTask = (task, attempt) => this.setup.pool.run(task, attempt);
    const log = createLogger(setup.config.logLevel, () => this.setup.redactor, logSink);

    this.provide(SETUP, () => () => this.setup);
    this.provide(LOG, () => log);
    this.provide(STORE, () => store);
    this.provide(DESTINATIONS, () =>
      new Destinations(clock).configure(this.setup.limits).on('breaker', (destination, isClosed) => {
        log[isClosed ? 'info' : 'warn'](
          { destination },
          isClosed ? 'circuit breaker closed' : 'circuit breaker opened',
        );
      }),
    );
    this.provide(RUNNER, () => {
      const surroundings = { destinations: this.get(DESTINATIONS), clock, random: secureRandom, log };
      return createOrderRunner(rules, perform, store.orderRecords, surroundings);
    });
    this.provide(BACKLOG, () => new Backlog(this.get(RUNNER)));
    this.provide(INTAKE, () => new Intake(store.orders, this.get(RUNNER), rules));
    this.provide(OPERATOR, () => new Operator(store, this.get(RUNNER), perform, rules));
    this.jobs = createJobs(this.container);
  }

  static async open(config: Config, logSink: LogSink): Promise<App> {
    const setup = await prepareSetup(config, logSink);
    try {
      return new App(setup, await Store.open(databaseUrl(config), clock), logSink);
    } catch (error) {
      await setup.pool.close();
      throw error;
    }
  }

  get config(): Config {
    return this.setup.config;
  }

  get<Part>(token: Token<Part>): Part {
    return this.container.get(token);
  }

  /** Claims nothing more, and records the calls in flight. False if some outcome could not be recorded. */
  async drain(): Promise<boolean> {
    this.get(DESTINATIONS).stop();
    return this.get(RUNNER).stop();
  }

  async close(): Promise<void> {
    await this.setup.pool.close();
    await this.get(STORE).close();
  }

  private provide<Part>(id: Token<Part>, factory: () => Part): void {
    this.container.set({ id, factory });
  }
}
