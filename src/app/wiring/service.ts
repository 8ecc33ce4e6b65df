import pLimit from 'p-limit';
import type { Config } from '../../adapters/settings/schema.js';
import { messageOf } from '../../lib/errors.js';
import type { Logger, LogSink } from '../../lib/logging/logger.js';
import { warnThrottled } from '../../lib/logging/throttle.js';
import { systemClock } from '../../lib/time/clock.js';
import { RepeatingTask } from '../../lib/time/repeating-task.js';
import { reviewStrandedOrders } from '../../services/orders/stranded-orders.js';
import { createAdminServer } from '../http/admin-server.js';
import { createPublicServer } from '../http/public-server.js';
import { Listener } from '../http/server.js';
import { Executor } from '../xxl-job/executor.js';
import { App } from './app.js';
import { startSchedules, type Stoppable } from './schedules.js';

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
  private poll: RepeatingTask | undefined;
  private releasing: RepeatingTask | undefined;
  private schedules: Stoppable[] = [];
  /** Reloads and reviews, one at a time. */
  private readonly reconfiguring = pLimit(1);
  /** The reload that has yet to read the file. */
  private nextReload: Promise<void> | undefined;

  private constructor(readonly app: App) {
    this.log = app.services.runtime.log;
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
      this.schedules = startSchedules(this.app.jobRunner.jobs, this.app.config, this.log);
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
    this.app.services.messagePulls.close();
    await this.publicListener?.close();
    const wasDrained = await this.app.services.drain();
    await Promise.all([...routines, this.adminListener?.close()]);
    await this.app.close();
    return wasDrained;
  }

  private async open(): Promise<void> {
    const { app, log } = this;
    const { services, jobRunner: jobs, metrics } = app;
    const { listen, admin, xxlJob } = app.config;
    for (const engine of services.engines) engine.followReady();

    if (admin) {
      const publicUrl = (): string => this.url ?? '';
      const parts = { services, jobs, metrics, publicUrl, stopping: this.stopping.signal };
      this.adminListener = await Listener.open(createAdminServer(parts), admin.listen);
    }
    this.publicListener = await Listener.open(createPublicServer(services, metrics), listen);
    if (xxlJob) {
      const config = (): Config => app.config;
      this.executor = new Executor(() => config().xxlJob ?? xxlJob, config, jobs, log);
      await this.executor.start();
    }

    const onError = (error: unknown): void =>
      warnThrottled(log, { err: error }, 'could not poll the database');
    this.poll = new RepeatingTask(systemClock, POLL_MS, () => this.catchUp(), onError).startAfter(0);
    this.releasing = new RepeatingTask(
      systemClock,
      RELEASE_EVERY_MS,
      () => services.releaseVouchedOrders(),
      onError,
    ).startAfter(0);
    this.schedules = startSchedules(app.jobRunner.jobs, app.config, log);
    log.info({ url: this.url, adminUrl: this.adminUrl }, 'listening');
  }

  private async reviewStrandedWork(): Promise<void> {
    const { store, orderEngine, messageEngine, setup } = this.app.services;
    try {
      await reviewStrandedOrders(store, orderEngine, setup().rules);
      await messageEngine.sweep.restore('unconfigured');
    } catch (error) {
      this.isReviewDue = true;
      warnThrottled(
        this.log,
        { err: error },
        'could not look for work at destinations that were dropped, repointed or restored',
      );
    }
  }

  private async catchUp(): Promise<void> {
    for (const engine of this.app.services.engines) await engine.runReady();
    await this.app.services.orderIntake.measureBacklog();
    if (!this.isReviewDue || this.stopping.signal.aborted) return;
    this.isReviewDue = false;
    void this.reconfiguring(() => this.reviewStrandedWork());
  }
}
