import type { OrderNumber } from '#src/adapters/store/orders/order-store.js';
import type { Notification } from '#src/adapters/suppliers/notification.js';
import type { Order } from '#src/domain/orders/order.js';
import type { CallbackAnswer, OrderResult } from '#src/domain/orders/platform.js';
import { stateOf } from '#src/domain/orders/status.js';
import type { Change } from '#src/engine/records/record.js';
import { isClean, Ledger } from '#src/sandbox/ledger.js';
import { SimulatedApps } from './apps.js';
import { SimulatedDatabase } from './database.js';
import { Machines } from './machines.js';
import { tolerateOutage, type SimulatedNode } from './node.js';
import { SimulatedOperator } from './operator.js';
import { PlatformRules } from './platform-rules.js';
import { QUIET_PERIOD_MS, someSetup, SUPPLIER_HABITS, type SimulatedSetup } from './settings.js';
import { SimulatedFolder } from './state-folder.js';
import { SimulatedSupplier } from './suppliers.js';
import { Timeline } from './timeline.js';

const ORDERS = 4;
const STORM_MS = 10_000;
const CALM_STEP_MS = 3000;
const MAX_CALM_STEPS = 100;
/** How far steady time may stray from true time, and an absence from the downtime. */
const TIME_SLACK_MS = 4000;

type PlacedSale = OrderNumber & { account: string; paidFen?: number; firstSentAt?: number };

/** A storm of faults, then a calm in which everything must finish. Resolves to what the ledger shows. */
export async function simulate(seed: number, onTrace?: (line: string) => void) {
  const world = new World(seed, onTrace);
  await world.storm();
  await world.calm();
  return world.audit();
}

export class World {
  readonly timeline: Timeline;
  readonly faultRate: number;
  readonly database: SimulatedDatabase;
  readonly setup: SimulatedSetup;
  ledger = new Ledger();
  apps: SimulatedApps = new SimulatedApps(this);
  readonly platformRules: PlatformRules = new PlatformRules(this);
  isOver = false;
  /** A restore, or the loss of a witness. Nothing else may take a person to the database. */
  hasHadMishap = false;
  /** A copy from before a step forward takes that step for downtime, so its delays end early. */
  mayHaveForgottenClockStep = false;
  /** By account. */
  readonly acceptedPrices = new Set<string>();
  readonly #sales = new Map<string, PlacedSale>();
  readonly #failedByDeadline: { outOrderId: string; hadItsTime: boolean; deadlineAt: number }[] = [];
  #wasStopped = false;
  readonly #accounts = new Map<string, SimulatedSupplier>();
  readonly #machines: Machines;
  readonly #onTrace?: (line: string) => void;
  #operator!: SimulatedOperator;

  constructor(seed: number, onTrace?: (line: string) => void) {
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
    const folder = this.timeline.pick([this.#nodes[0]!.folder, new SimulatedFolder()]);
    this.#operator = new SimulatedOperator(this, this.setup, folder);
  }

  noteTrouble(name: string, kind: string | undefined) {
    this.trace(() => `${name} finds the database ${kind ?? 'in order'}`);
    this.#wasStopped ||= kind === 'behind';
  }

  /** Sees each commit of an order. */
  review(change: Change<Order>) {
    this.platformRules.review(change);
    const { outOrderId, terms, progress } = change.subject;
    if (!change.history.some(({ event, cause }) => event === 'failed' && cause?.code === 'deadline-passed'))
      return;
    const hadItsTime =
      this.timeline.now - this.#sales.get(outOrderId)!.firstSentAt! > terms.deadlineMs - TIME_SLACK_MS;
    this.#failedByDeadline.push({ outOrderId, hadItsTime, deadlineAt: progress.deadlineAt });
  }

  trace(describe: () => string) {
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

  /** Orders that a clock or budan's own absence failed, that were charged at a price which nobody accepted, or against the platform's rules. */
  #wronged() {
    const { downtimes, hasClockStepped } = this.#machines;
    const wasInDowntime = ({ deadlineAt }: { deadlineAt: number }) =>
      !hasClockStepped &&
      downtimes.some(([from, until]) => from + TIME_SLACK_MS < deadlineAt && deadlineAt < until);
    const isCharged = ({ account }: PlacedSale) =>
      this.ledger.charges.some((charge) => charge.account === account);
    return [
      ...this.#failedByDeadline.filter((failure) => !failure.hadItsTime || wasInDowntime(failure)),
      ...[...this.#sales.values()].filter(
        (sale) => sale.paidFen && isCharged(sale) && !this.acceptedPrices.has(sale.account),
      ),
    ]
      .map(({ outOrderId }) => outOrderId)
      .concat(this.platformRules.wronged({ hasClockStepped }));
  }

  async storm() {
    const { timeline } = this;
    const sometime = (action: () => unknown) => timeline.after(timeline.between(0, STORM_MS), action);
    for (let index = 0; index < ORDERS; index++) {
      const sale: PlacedSale = { platform: 'shop', outOrderId: `N${index}`, account: `A${index}` };
      if (timeline.chance(0.05)) sale.paidFen = 1;
      this.#sales.set(sale.outOrderId, sale);
      timeline.after(timeline.between(0, STORM_MS / 2), () => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#enquire(sale));
      if (timeline.chance(0.15)) sometime(() => this.#cancel(sale));
    }
    if (timeline.chance(0.15)) sometime(() => this.platformRules.lockOut());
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

  supplierAt(name: string, url: string) {
    const account = this.#accounts.get(url) ?? new SimulatedSupplier(this, name, SUPPLIER_HABITS[name]!);
    this.#accounts.set(url, account);
    return account;
  }

  notify(supplier: string, notification: Notification) {
    void this.ask(({ services }) => services.notifications.receive(supplier, notification));
  }

  /** A callback has reached the platform. */
  hear({ outOrderId, succeeded }: OrderResult): CallbackAnswer {
    if (this.platformRules.refusesCredentials()) return { status: 'unavailable' };
    if (this.timeline.fault(this.faultRate / 2)) return { status: 'rejected' };
    if (succeeded) this.platformRules.noteSuccessHeard(outOrderId);
    this.ledger.recordResult({ platform: 'shop', outOrderId }, succeeded ? 'succeeded' : 'failed');
    return { status: 'delivered' };
  }

  async #place(sale: PlacedSale) {
    if (sale.firstSentAt === undefined) this.platformRules.setTimeLimit(sale.outOrderId);
    sale.firstSentAt ??= this.timeline.now;
    const timeLimit = this.platformRules.timeLimitOf(sale.outOrderId);
    const arrival = { ...sale, timeLimit, productCode: 'vip', quantity: 1, traceId: 'trace' };
    for (;;) {
      const admission = await this.ask(({ services }) => services.orderIntake.submit(arrival));
      if (admission && 'order' in admission) {
        this.ledger.recordAcknowledgement(sale);
        return this.#believe(sale, admission.order);
      }
      await this.timeline.sleep(500);
    }
  }

  /** As JD does, which refunds on "failed", and may be told so of an order that has not arrived. */
  async #enquire(sale: PlacedSale) {
    const barsUnknown = this.timeline.chance(0.5);
    const lookup = await this.ask(({ services }) =>
      barsUnknown
        ? services.orderIntake.bar({ ...sale, traceId: 'trace' }, 'unknown-order')
        : services.orderIntake.find(sale.platform, sale.outOrderId),
    );
    if (lookup?.verdict === 'found') this.#believe(sale, lookup.order);
  }

  /** The platform refunds if the answer is "failed". The cancel may come before the order. */
  async #cancel(sale: PlacedSale) {
    const answer = await this.ask(({ services }) =>
      services.orderIntake.cancel({ ...sale, traceId: 'trace' }),
    );
    if (answer?.verdict === 'found') this.#believe(sale, answer.order);
  }

  #believe(sale: PlacedSale, { status }: Order) {
    const state = stateOf(status);
    if (state !== 'processing') this.ledger.recordResult(sale, state);
  }

  /** Reaches some node. Resolves to undefined if no answer comes back. */
  ask<Answer>(handle: (node: SimulatedNode) => Promise<Answer>): Promise<Answer | undefined> {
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
