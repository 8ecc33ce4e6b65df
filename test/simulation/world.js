import { stateOf } from '#src/orders/status.js';
import { isClean, Ledger } from '#src/sandbox/ledger.js';
import { INTAKE, NOTIFICATIONS } from '#src/wiring/tokens.js';
import { SimulatedApps } from './apps.js';
import { SimulatedDatabase } from './database.js';
import { Machines } from './machines.js';
import { tolerateOutage } from './node.js';
import { SimulatedOperator } from './operator.js';
import { QUIET_PERIOD_MS, someSetup, SUPPLIERS } from './settings.js';
import { SimulatedFolder } from './state-folder.js';
import { SimulatedSupplier } from './suppliers.js';
import { Timeline } from './timeline.js';

const ORDERS = 4;
const STORM_MS = 10_000;
const CALM_STEP_MS = 3000;
const MAX_CALM_STEPS = 100;
/** How far steady time may stray from true time, and an absence from the downtime. */
const TIME_SLACK_MS = 4000;

/** A storm of faults, then a calm in which everything must finish. Resolves to what the ledger shows. */
export async function simulate(seed, onTrace) {
  const world = new World(seed, onTrace);
  await world.storm();
  await world.calm();
  return world.audit();
}

class World {
  ledger = new Ledger();
  apps = new SimulatedApps(this);
  isOver = false;
  /** A restore, or the loss of a witness. Nothing else may take a person to the database. */
  hasHadMishap = false;
  /** A copy from before a step forward takes that step for downtime, so its delays end early. */
  mayHaveForgottenClockStep = false;
  /** By account. */
  acceptedPrices = new Set();
  #sales = new Map();
  #failedByDeadline = [];
  #wasStopped = false;
  #accounts = new Map();
  #machines;
  #operator;
  #onTrace;

  constructor(seed, onTrace) {
    const timeline = (this.timeline = new Timeline(seed));
    this.#onTrace = onTrace;
    this.faultRate = timeline.pick([0.02, 0.1, 0.2, 0.3]);
    this.database = new SimulatedDatabase(timeline, {
      faultRate: timeline.pick([0, 0.03, 0.1]),
      takesNoReadLocks: timeline.chance(0.25),
    });
    this.setup = someSetup(timeline, { whole: true });
    this.#machines = new Machines(this);
    this.restartOperator();
  }

  get #nodes() {
    return this.#machines.nodes;
  }

  restartOperator() {
    if (this.#operator) this.#operator.clock.isDead = true;
    const folder = this.timeline.pick([this.#nodes[0].folder, new SimulatedFolder()]);
    this.#operator = new SimulatedOperator(this, this.setup, folder);
  }

  noteTrouble(name, kind) {
    this.trace(() => `${name} finds the database ${kind ?? 'in order'}`);
    this.#wasStopped ||= kind === 'behind';
  }

  /** Sees each commit of an order. */
  review({ subject: { outOrderId, terms, progress }, history }) {
    if (progress.failure !== 'deadline-passed' || !history.some(({ event }) => event === 'failed')) return;
    const hadItsTime =
      this.timeline.now - this.#sales.get(outOrderId).firstSentAt > terms.deadlineMs - TIME_SLACK_MS;
    this.#failedByDeadline.push({ outOrderId, hadItsTime, deadlineAt: progress.deadlineAt });
  }

  trace(describe) {
    this.#onTrace?.(`${this.timeline.now % 1e9} ${describe()}`);
  }

  audit() {
    const [orders, messages] = [this.ledger.audit(), this.apps.audit()];
    const areMessagesClean =
      messages.areMessagesAcknowledged && messages.undelivered.length + messages.misdelivered.length === 0;
    const wronged = this.#wronged();
    return {
      ...orders,
      ...messages,
      wronged,
      wasStopped: this.#wasStopped,
      isClean: isClean(orders) && wronged.length === 0 && orders.acknowledged === ORDERS && areMessagesClean,
    };
  }

  /** Orders that a clock or budan's own absence failed, or that were charged at a price which nobody accepted. */
  #wronged() {
    const { downtimes, hasClockStepped } = this.#machines;
    const wasInDowntime = ({ deadlineAt }) =>
      !hasClockStepped &&
      downtimes.some(([from, until]) => from + TIME_SLACK_MS < deadlineAt && deadlineAt < until);
    const isCharged = ({ account }) => this.ledger.charges.some((charge) => charge.account === account);
    return [
      ...this.#failedByDeadline.filter((failure) => !failure.hadItsTime || wasInDowntime(failure)),
      ...[...this.#sales.values()].filter(
        (sale) => sale.paidFen && isCharged(sale) && !this.acceptedPrices.has(sale.account),
      ),
    ].map(({ outOrderId }) => outOrderId);
  }

  async storm() {
    const { timeline } = this;
    const sometime = (action) => timeline.after(timeline.between(0, STORM_MS), action);
    for (let index = 0; index < ORDERS; index++) {
      const sale = { platform: 'shop', outOrderId: `N${index}`, account: `A${index}` };
      if (timeline.chance(0.05)) sale.paidFen = 1;
      this.#sales.set(sale.outOrderId, sale);
      timeline.after(timeline.between(0, STORM_MS / 2), () => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#enquire(sale));
    }
    for (let count = timeline.between(0, 6); count > 0; count--) sometime(() => this.#machines.strike());
    if (timeline.chance(0.25)) sometime(() => this.#machines.stepDatabaseClock());
    if (timeline.chance(0.35)) {
      timeline.after(timeline.between(0, STORM_MS / 2), () => this.#machines.restoreLater(0.7 * STORM_MS));
      sometime(() => this.#operator.attendToDatabase().catch(tolerateOutage));
    }
    for (let count = timeline.between(0, 6); count > 0; count--)
      sometime(() => this.#operator.meddle().catch(tolerateOutage));
    this.apps.start(STORM_MS);
    for (let count = timeline.between(0, 4); count > 0; count--)
      sometime(() => this.#operator.attendToMessages().catch(tolerateOutage));
    await timeline.runFor(STORM_MS);
  }

  async calm() {
    const { timeline } = this;
    timeline.hasFaults = false;
    this.trace(() => 'the faults stop');
    for (const node of this.#nodes) node.reload(this.setup);
    for (let step = 0; step < MAX_CALM_STEPS && !this.audit().isClean; step++) {
      this.#operator
        .resumeAll()
        .then(() => this.#operator.attendToDatabase())
        .then(() => Promise.all([this.#operator.attendToParked(), this.#operator.attendToMessages()]))
        .catch(tolerateOutage);
      await timeline.runFor(CALM_STEP_MS);
    }
    // Whatever is still in the network arrives after the platform has its answers.
    this.isOver = true;
    for (const { clock } of [...this.#nodes, this.#operator]) clock.isDead = true;
    await timeline.runFor(QUIET_PERIOD_MS);
  }

  supplierAt(name, url) {
    if (!this.#accounts.has(url))
      this.#accounts.set(url, new SimulatedSupplier(this, { name, ...SUPPLIERS[name] }));
    return this.#accounts.get(url);
  }

  notify(supplier, notification) {
    void this.ask(({ parts }) => parts.get(NOTIFICATIONS).receive(supplier, notification));
  }

  /** A callback has reached the platform. */
  hear({ outOrderId, succeeded }) {
    if (this.timeline.fault(this.faultRate))
      return { status: this.timeline.pick(['rejected', 'unavailable']) };
    this.ledger.recordResult({ platform: 'shop', outOrderId }, succeeded ? 'succeeded' : 'failed');
    return { status: 'delivered' };
  }

  async #place(sale) {
    sale.firstSentAt ??= this.timeline.now;
    const arrival = { ...sale, productCode: 'vip', quantity: 1, traceId: 'trace' };
    for (;;) {
      const admission = await this.ask(({ parts }) => parts.get(INTAKE).submit(arrival));
      if (admission?.order) {
        this.ledger.recordAcknowledgement(sale);
        return this.#believe(sale, admission.order);
      }
      await this.timeline.sleep(500);
    }
  }

  /** As JD does, which refunds on "failed", and may be told so of an order that has not arrived. */
  async #enquire(sale) {
    const barsUnknown = this.timeline.chance(0.5);
    const lookup = await this.ask(({ parts }) =>
      barsUnknown
        ? parts.get(INTAKE).bar({ ...sale, traceId: 'trace' }, 'unknown-order')
        : parts.get(INTAKE).find(sale.platform, sale.outOrderId),
    );
    if (lookup?.order) this.#believe(sale, lookup.order);
  }

  #believe(sale, { status }) {
    if (stateOf(status) !== 'processing') this.ledger.recordResult(sale, stateOf(status));
  }

  /** Reaches some node. Resolves to undefined if no answer comes back. */
  ask(handle) {
    const { timeline } = this;
    const node = timeline.pick(this.#nodes);
    return new Promise((resolve) => {
      timeline.after(1000, () => resolve(undefined));
      node.clock.after(timeline.between(0, timeline.fault(this.faultRate) ? 4000 : 20), async () => {
        const answer = await handle(node).catch(tolerateOutage);
        if (!timeline.fault(this.faultRate)) resolve(answer);
      });
    });
  }
}
