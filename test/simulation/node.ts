import pino from 'pino';
import { ContainerInstance } from 'typedi';
import { HEARTBEAT_MS } from '#src/adapters/store/guard/membership.js';
import type { Store } from '#src/adapters/store/store.js';
import { stock } from '#src/adapters/suppliers/stock.js';
import { loadJobs } from '#src/app/config/job-table.js';
import { executeTask } from '#src/app/worker/order-task.js';
import { executePush } from '#src/app/worker/push-task.js';
import { PLATFORMS, STRATEGIES, SUPPLIERS } from '#src/app/worker/strategy-table.js';
import type { DeliveryOutcome, PushTask } from '#src/domain/messages/message.js';
import type { Platform } from '#src/domain/orders/platform.js';
import type { Supplier } from '#src/domain/orders/supplier.js';
import type { OrderTask } from '#src/domain/orders/task.js';
import type { Job, JobContext } from '#src/engine/job.js';
import type { CallContext } from '#src/engine/pool/call-context.js';
import type { PoolTask } from '#src/engine/pool/worker-pool.js';
import { DatabaseUnavailableError } from '#src/engine/records/database-errors.js';
import type { Attempt } from '#src/engine/records/lifecycle.js';
import type { Change } from '#src/engine/records/record.js';
import { Redactor } from '#src/lib/logging/redaction.js';
import { RepeatingTask } from '#src/lib/time/repeating-task.js';
import { DestinationSync } from '#src/services/operations/destination-sync.js';
import type { Setup } from '#src/services/operations/context.js';
import { Services } from '#src/services/services.js';
import { STOCK } from './card-rules.js';
import type { PauseReading } from './routing-rules.js';
import { QUIET_PERIOD_MS, TIMEOUT_MS, type SimulatedSetup } from './settings.js';
import type { SimulatedFolder } from './state-folder.js';
import { ProcessClock } from './timeline.js';
import type { World } from './world.js';

/** A request may be delayed for nearly the whole quiet period, which is the most that budan assumes. */
const LONGEST_DELAY_MS = QUIET_PERIOD_MS - 3000;
const BEAT_MS = 3000;

const log = pino({ level: 'silent' });
const redactor = new Redactor([]);

const createJobs = await loadJobs();

/** One budan process, wired as in production. Only its clock, its threads and its network are simulated. */
export class SimulatedNode {
  readonly name: string;
  readonly folder: SimulatedFolder;
  readonly clock: ProcessClock;
  readonly store: Store;
  readonly services: Services;
  readonly #jobs: Map<string, Job>;
  readonly #world: World;
  readonly #heartbeat: RepeatingTask;
  readonly #pauseReadings: PauseReading[] = [];
  #alarms: { stop(): void }[] = [];
  #setup: Setup;
  #troubleKind: string | undefined;

  constructor(
    world: World,
    name: string,
    setup: SimulatedSetup,
    { folder, isNode = true }: { folder: SimulatedFolder; isNode?: boolean },
  ) {
    const { random } = world.timeline;
    this.#world = world;
    this.name = name;
    this.folder = folder;
    this.clock = new ProcessClock(world.timeline);
    this.store = world.database.storeFor(this.clock);
    this.#setup = this.#withWorkers(setup);
    this.services = new Services(() => this.#setup, this.store, { log, clock: this.clock, random });
    this.#jobs = createJobs(this.services);
    const { guard } = this.store;
    guard.attend({ name, isNode, folder, random });
    this.#heartbeat = new RepeatingTask(
      this.clock,
      HEARTBEAT_MS,
      () => guard.beat(),
      tolerateOutage,
    ).startAfter(0);
    guard.on('change', () => {
      const kind = guard.trouble?.kind;
      if (kind !== this.#troubleKind) world.noteTrouble(name, (this.#troubleKind = kind));
    });

    const trace = ({ record, history }: Change<unknown>, what: string) =>
      world.trace(
        () =>
          `${name}: ${what}, ${record.token ? 'claimed' : 'waiting'} at ${record.destination} ${JSON.stringify(history)}`,
      );
    this.services.orderEngine.events.on('committed', (change) => {
      world.review(change);
      trace(change, `${change.subject.outOrderId} is ${change.subject.status}`);
    });
    this.services.messageEngine.events.on('committed', (change) =>
      trace(change, `${change.subject.id} is ${change.subject.ending ?? 'unfinished'}`),
    );
  }

  serve() {
    const { services } = this;
    const sync = new DestinationSync(
      services.runtime.destinations,
      this.store.destinations,
      this.name,
      this.clock,
      services.routeMonitor,
    );
    const obeyPauses = async () => {
      const startedAt = this.#world.timeline.now;
      await sync.obeyPauses();
      this.#pauseReadings.push({ startedAt, endedAt: this.#world.timeline.now });
    };
    for (const engine of services.engines) engine.followReady();
    if (this.#world.timeline.chance(0.5))
      this.#alarms = services.engines.map((engine) => engine.timer.bePunctual(BEAT_MS));
    const beat = () =>
      Promise.all([
        obeyPauses(),
        services.releaseVouchedOrders(),
        ...services.engines.map((engine) => engine.runReady()),
        ...['retry-failed-orders', 'retry-messages'].map((job) => this.#jobs.get(job)!.tick()),
      ]);
    new RepeatingTask(this.clock, BEAT_MS, beat, tolerateOutage).startAfter(
      this.#world.timeline.between(0, BEAT_MS),
    );
    return this;
  }

  runJob(name: string, parameters: object, context: JobContext) {
    const job = this.#jobs.get(name)!;
    return job.run(job.parameters.parse(parameters), context);
  }

  /** As on SIGTERM. */
  async stop() {
    for (const alarm of this.#alarms) alarm.stop();
    await this.services.drain();
    await this.#heartbeat.stop();
    await this.store.guard.leave().catch(tolerateOutage);
  }

  reload(setup: SimulatedSetup) {
    this.#setup = this.#withWorkers(setup);
    this.services.runtime.destinations.configure(setup.limits);
  }

  #withWorkers(setup: SimulatedSetup): Setup {
    const world = this.#world;
    const { config } = setup;
    const supplier = (name: string): Supplier => {
      if (name === STOCK) return stock.connect();
      const account = world.supplierAt(name, (config.suppliers.get(name) as { baseUrl: string }).baseUrl);
      return {
        charge: (request, call) => {
          world.platformRules.noteSend(request.outOrderId);
          world.routingRules.noteSend(name, request, this.#pauseReadings);
          return this.#call(call, () => account.charge(request), account.isRepeatHarmless);
        },
        query: (request, call) => this.#call(call, () => account.query(request), true),
      };
    };
    const platform: Platform = {
      notify: (result, call) => {
        world.reversalRules.noteCallback(result);
        return this.#call(call, () => world.hear(result), true);
      },
    };
    const worker = new ContainerInstance('worker')
      .set(SUPPLIERS, { get: supplier })
      .set(PLATFORMS, { get: () => platform });
    const webhook = {
      execute: async (task: PushTask, call: CallContext): Promise<DeliveryOutcome> => {
        const answer = await this.#call(call, () => world.apps.receive(task.to, task), true);
        return answer.status === 'confirmed'
          ? answer
          : {
              ...answer,
              status: 'failed',
              message: answer.status,
              isUnreachable: answer.status === 'not-sent',
            };
      },
    };

    const runtime = { config, log, redactor, clock: this.clock };
    const run = ({ handler, task }: PoolTask, given: Attempt) => {
      const [attempt, orderTask] = [{ ...given, start: () => true }, task as OrderTask];
      return this.#onThread(() =>
        handler === 'push'
          ? executePush(webhook, task as PushTask, attempt, runtime)
          : executeTask(STRATEGIES[orderTask.status].builtIn(worker), orderTask, attempt, runtime),
      );
    };
    return {
      ...setup,
      redactor,
      pool: { run: run as Setup['pool']['run'], close: async () => undefined, tasks: 0 },
    };
  }

  async #onThread(execute: () => Promise<unknown>) {
    const { timeline, faultRate } = this.#world;
    await this.clock.sleep(timeline.between(0, timeline.fault(faultRate) ? 3000 : 5));
    const outcome = await execute();
    await this.clock.sleep(timeline.between(0, timeline.fault(faultRate) ? 5000 : 5));
    return timeline.fault(faultRate / 2) ? { status: 'lost', message: 'the worker thread ended' } : outcome;
  }

  /** A network that repeats requests would charge twice at some suppliers whatever budan did, so it spares those. */
  async #call<Answer>(
    call: CallContext,
    handle: () => Answer,
    mayRepeat: boolean,
  ): Promise<Answer | { status: 'not-sent' | 'unknown'; retryAfterMs?: number }> {
    const { timeline, faultRate } = this.#world;
    const delayMs = () => timeline.between(1, timeline.fault(faultRate) ? LONGEST_DELAY_MS : TIMEOUT_MS / 10);
    await this.clock.sleep(timeline.between(0, 20));
    if (this.clock.now() >= call.deadlineAt || timeline.fault(faultRate / 2)) return { status: 'not-sent' };

    return new Promise((resolve) => {
      if (timeline.fault(faultRate)) return;
      timeline.after(delayMs(), () => {
        const answer = handle();
        if (mayRepeat && timeline.fault(faultRate)) timeline.after(delayMs(), handle);
        if (timeline.fault(faultRate / 2))
          this.clock.after(1, () => resolve({ status: 'unknown', retryAfterMs: 500 }));
        else if (!timeline.fault(faultRate)) this.clock.after(delayMs(), () => resolve(answer));
      });
    });
  }
}

/** Any other error is a fault of budan's, and ends the run. */
export function tolerateOutage(error: unknown): undefined {
  if (!(error instanceof DatabaseUnavailableError)) throw error;
}
