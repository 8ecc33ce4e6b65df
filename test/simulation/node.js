import pino from 'pino';
import { ContainerInstance } from 'typedi';
import { Redactor } from '#src/logging/redaction.js';
import { executePush } from '#src/messages/execution.js';
import { executeTask } from '#src/orders/execution.js';
import { DestinationSync } from '#src/retry/destination-sync.js';
import { READY_LANES } from '#src/retry/lane.js';
import { DatabaseUnavailableError } from '#src/store/database-errors.js';
import { HEARTBEAT_MS } from '#src/store/guard/membership.js';
import { Routine } from '#src/time/routine.js';
import { createAppContainer } from '#src/wiring/app-container.js';
import { releaseVouchedOrders } from '#src/wiring/database-watch.js';
import { createJobs } from '#src/wiring/job-table.js';
import { PLATFORMS, STRATEGIES, SUPPLIERS } from '#src/wiring/strategy-table.js';
import { DESTINATIONS, ENGINES, MESSAGE_ENGINE, ORDER_ENGINE } from '#src/wiring/tokens.js';
import { QUIET_PERIOD_MS, TIMEOUT_MS } from './settings.js';
import { ProcessClock } from './timeline.js';

/** A request may be delayed for nearly the whole quiet period, which is the most that budan assumes. */
const LONGEST_DELAY_MS = QUIET_PERIOD_MS - 3000;
const BEAT_MS = 3000;

const log = pino({ level: 'silent' });
const redactor = new Redactor([]);

/** One budan process, wired as in production. Only its clock, its threads and its network are simulated. */
export class SimulatedNode {
  #world;
  #setup;
  #heartbeat;
  #troubleKind;

  constructor(world, name, setup, { folder, isNode = true }) {
    const { timeline, database } = world;
    this.#world = world;
    this.name = name;
    this.folder = folder;
    this.clock = new ProcessClock(timeline);
    this.store = database.storeFor(this.clock);
    this.#adopt(setup);
    this.parts = createAppContainer(() => this.#setup, this.store, {
      log,
      clock: this.clock,
      random: timeline.random,
    });
    this.jobs = createJobs(this.parts);
    this.store.guard.attend({ name, isNode, folder, random: timeline.random });
    this.#heartbeat = new Routine(
      this.clock,
      HEARTBEAT_MS,
      () => this.store.guard.beat(),
      tolerateOutage,
    ).startAfter(0);
    const trace = (engine, describe) =>
      this.parts
        .get(engine)
        .runner.on('committed', ({ subject, record, history }) =>
          world.trace(
            () =>
              `${name}: ${describe(subject)}, ${record.token ? 'claimed' : 'waiting'} at ${record.destination} ${JSON.stringify(history)}`,
          ),
        );
    this.parts.get(ORDER_ENGINE).runner.on('committed', (change) => world.review(change));
    this.store.guard.on('change', () => {
      const kind = this.store.guard.trouble?.kind;
      if (kind !== this.#troubleKind) world.noteTrouble(name, (this.#troubleKind = kind));
    });
    trace(ORDER_ENGINE, ({ outOrderId, status }) => `${outOrderId} is ${status}`);
    trace(MESSAGE_ENGINE, ({ id, ending }) => `${id} is ${ending ?? 'unfinished'}`);
  }

  serve() {
    const backlogs = ENGINES.map((engine) => this.parts.get(engine).backlog);
    const sync = new DestinationSync(
      this.parts.get(DESTINATIONS),
      this.store.destinations,
      this.name,
      this.clock,
    );
    for (const backlog of backlogs) backlog.followRunner();
    const beat = () =>
      Promise.all([
        sync.obeyPauses(),
        releaseVouchedOrders(this.store.guard, this.parts.get(ORDER_ENGINE)),
        ...backlogs.map((backlog) => backlog.takeUpDue(READY_LANES)),
        ...['retry-failed-orders', 'retry-messages'].map((job) => this.jobs.get(job).tick()),
      ]);
    new Routine(this.clock, BEAT_MS, beat, tolerateOutage).startAfter(
      this.#world.timeline.between(0, BEAT_MS),
    );
    return this;
  }

  /** As on SIGTERM. */
  async stop() {
    this.parts.get(DESTINATIONS).stop();
    await Promise.all(ENGINES.map((engine) => this.parts.get(engine).runner.stop()));
    await this.#heartbeat.stop();
    await this.store.guard.leave().catch(tolerateOutage);
  }

  reload(setup) {
    this.#adopt(setup);
    this.parts.get(DESTINATIONS).configure(setup.limits);
  }

  #adopt(setup) {
    const world = this.#world;
    const supplier = (name) => {
      const account = world.supplierAt(name, setup.config.suppliers.get(name).baseUrl);
      return {
        charge: (request, call) => this.#call(call, () => account.charge(request), account.isRepeatHarmless),
        query: (request, call) => this.#call(call, () => account.query(request), true),
      };
    };
    const platform = { notify: (result, call) => this.#call(call, () => world.hear(result), true) };
    const worker = new ContainerInstance('worker')
      .set(SUPPLIERS, { get: supplier })
      .set(PLATFORMS, { get: () => platform });
    const webhook = {
      execute: async (task, call) => {
        const answer = await this.#call(call, () => world.apps.receive(task.to, task), true);
        return answer.status === 'confirmed'
          ? answer
          : { ...answer, status: 'failed', message: answer.status };
      },
    };
    const run = ({ handler, task }, attempt) =>
      handler === 'push'
        ? this.#work(executePush, webhook, task, attempt, setup)
        : this.#work(executeTask, STRATEGIES[task.status].builtIn(worker), task, attempt, setup);
    this.#setup = { ...setup, pool: { run } };
  }

  async #work(execute, strategy, task, attempt, { config }) {
    const { timeline, faultRate } = this.#world;
    await this.clock.sleep(timeline.between(0, timeline.fault(faultRate) ? 3000 : 5));
    const outcome = await execute(
      strategy,
      task,
      { ...attempt, start: () => true },
      { config, log, redactor, clock: this.clock },
    );
    await this.clock.sleep(timeline.between(0, timeline.fault(faultRate) ? 5000 : 5));
    return timeline.fault(faultRate / 2) ? { status: 'lost', message: 'the worker thread ended' } : outcome;
  }

  /** A network that repeats requests would charge twice at some suppliers whatever budan did, so it spares those. */
  async #call(call, handle, mayRepeat) {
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
export function tolerateOutage(error) {
  if (!(error instanceof DatabaseUnavailableError)) throw error;
}
