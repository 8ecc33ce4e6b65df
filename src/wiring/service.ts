import type { FastifyInstance } from 'fastify';
import pLimit from 'p-limit';
import type { Registry } from 'prom-client';
import type { Config } from '../config/schema.js';
import { createAdminServer } from '../http/admin-server.js';
import { createPublicServer } from '../http/public-server.js';
import { Listener } from '../http/server.js';
import { messageOf } from '../input/input-error.js';
import type { Logger, LogSink } from '../logging/logger.js';
import { warnSparingly } from '../logging/sparing.js';
import { readGauges } from '../monitoring/gauges.js';
import { reviewStrandedOrders } from '../orders/stranded-orders.js';
import { READY_LANES } from '../retry/lane.js';
import { systemClock } from '../time/clock.js';
import { Routine } from '../time/routine.js';
import { Executor } from '../xxl-job/executor.js';
import { App } from './app.js';
import { releaseVouchedOrders } from './database-watch.js';
import { startSchedules, type Stoppable } from './schedules.js';
import {
  DESTINATIONS,
  ENGINES,
  INBOXES,
  INTAKE,
  LOG,
  MESSAGE_ENGINE,
  MESSAGE_OPERATOR,
  NOTIFICATIONS,
  OPERATOR,
  ORDER_ENGINE,
  POST_OFFICE,
  RECONCILER,
  SETUP,
  STORE,
} from './tokens.js';

/** How soon this process notices what other nodes and commands have written. */
const POLL_MS = 500;
const RELEASE_EVERY_MS = 2000;

/** What `serve` runs: intake, workers and jobs. */
export class Service {
  readonly log: Logger;
  private readonly stopping = new AbortController();
  private publicListener: Listener | undefined;
  private adminListener: Listener | undefined;
  /** Set by a start or a reload, until the work at its destinations has been looked through. */
  private isReviewDue = true;
  private executor: Executor | undefined;
  private poll: Routine | undefined;
  private releasing: Routine | undefined;
  private schedules: Stoppable[] = [];
  /** Reloads and reviews, one at a time. */
  private readonly reconfiguring = pLimit(1);
  /** The reload that has yet to read the file. */
  private nextReload: Promise<void> | undefined;

  private constructor(readonly app: App) {
    this.log = app.get(LOG);
  }

  static async start(config: Config, logSink: LogSink): Promise<Service> {
    const service = new Service(await App.open(config, logSink, { isNode: true }));
    try {
      await service.open();
    } catch (error) {
      await service.stop();
      throw error;
    }
    return service;
  }

  get url(): string | undefined {
    return this.publicListener?.url;
  }

  get adminUrl(): string | undefined {
    return this.adminListener?.url;
  }

  /** If the new configuration cannot be loaded or used, the old one stays. Calls that come before the file is read share one reload. */
  reload(load: () => Config): Promise<void> {
    return (this.nextReload ??= this.reconfiguring(async () => {
      this.nextReload = undefined;
      if (this.stopping.signal.aborted) return;
      try {
        await this.app.reconfigure(load());
      } catch (error) {
        this.log.error({ cause: messageOf(error) }, 'refused the new configuration; the old one stays');
        return;
      }
      const ending = this.schedules.map((schedule) => schedule.stop());
      this.schedules = startSchedules(this.app.jobs, this.app.config, this.log);
      this.log.info('reloaded the configuration');
      await Promise.all(ending);
      this.isReviewDue = true;
    }));
  }

  /** False if the outcome of some call could not be recorded. Its subject resumes when the lease ends. */
  async stop(): Promise<boolean> {
    this.stopping.abort();
    await this.reconfiguring(() => undefined);
    const routines = [this.poll, this.releasing, this.executor, ...this.schedules].map((routine) =>
      routine?.stop(),
    );
    this.app.get(INBOXES).close();
    await this.publicListener?.close();
    const wasDrained = await this.app.drain();
    await Promise.all([...routines, this.adminListener?.close()]);
    await this.app.close();
    return wasDrained;
  }

  private async open(): Promise<void> {
    const { app, log } = this;
    const config = (): Config => app.config;
    const { listen, admin, xxlJob } = app.config;

    for (const engine of ENGINES) app.get(engine).backlog.followRunner();
    if (admin) this.adminListener = await Listener.open(this.createAdminServer(), admin.listen);
    const server = createPublicServer({
      config,
      log,
      meters: app.meters,
      intake: app.get(INTAKE),
      notifications: app.get(NOTIFICATIONS),
      postOffice: app.get(POST_OFFICE),
      inboxes: app.get(INBOXES),
      redactor: () => app.get(SETUP)().redactor,
      pingDatabase: () => app.get(STORE).now(),
      databaseTrouble: () => app.get(STORE).guard.trouble,
    });
    this.publicListener = await Listener.open(server, listen);

    if (xxlJob) {
      this.executor = new Executor(() => app.config.xxlJob ?? xxlJob, config, app.jobRunner, log);
      await this.executor.start();
    }

    const onError = (error: unknown): void =>
      warnSparingly(log, { err: error }, 'could not poll the database');
    this.poll = new Routine(systemClock, POLL_MS, () => this.catchUp(), onError).startAfter(0);
    const release = (): Promise<void> => releaseVouchedOrders(app.get(STORE).guard, app.get(ORDER_ENGINE));
    this.releasing = new Routine(systemClock, RELEASE_EVERY_MS, release, onError).startAfter(0);
    this.schedules = startSchedules(app.jobs, app.config, log);
    log.info({ url: this.url, adminUrl: this.adminUrl }, 'listening');
  }

  private createAdminServer(): FastifyInstance {
    const { app, log } = this;
    const store = app.get(STORE);
    const readMetrics = async (): Promise<Registry[]> => {
      const workload = { destinations: app.get(DESTINATIONS), tasks: app.get(SETUP)().pool.tasks };
      return [app.meters.registry, await readGauges({ store, config: app.config }, workload)];
    };
    return createAdminServer({
      ...{ log, store, readMetrics },
      config: () => app.config,
      orderOperator: app.get(OPERATOR),
      messageOperator: app.get(MESSAGE_OPERATOR),
      reconciler: app.get(RECONCILER),
      orderRunner: app.get(ORDER_ENGINE).runner,
      jobs: app.jobRunner,
      stopping: this.stopping.signal,
      publicUrl: () => this.url ?? '',
    });
  }

  private async reviewStrandedWork(): Promise<void> {
    const { app, log } = this;
    try {
      await reviewStrandedOrders(app.get(STORE), app.get(ORDER_ENGINE), app.get(SETUP)().rules);
      await app.get(MESSAGE_ENGINE).sweep.restore('unconfigured');
    } catch (error) {
      this.isReviewDue = true;
      warnSparingly(
        log,
        { err: error },
        'could not look for work at destinations that were dropped, repointed or restored',
      );
    }
  }

  private async catchUp(): Promise<void> {
    for (const engine of ENGINES) await this.app.get(engine).backlog.takeUpDue(READY_LANES);
    await this.app.get(INTAKE).measureBacklog();
    if (!this.isReviewDue || this.stopping.signal.aborted) return;
    this.isReviewDue = false;
    void this.reconfiguring(() => this.reviewStrandedWork());
  }
}
