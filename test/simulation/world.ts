import type { Notification } from '#src/adapters/suppliers/notification.js';
import type { Card } from '#src/domain/orders/card.js';
import type { Order } from '#src/domain/orders/order.js';
import type { CallbackAnswer, OrderResult } from '#src/domain/orders/platform.js';
import { stateOf } from '#src/domain/orders/status.js';
import type { Change } from '#src/engine/records/record.js';
import { isClean, Ledger } from '#src/sandbox/ledger.js';
import { SimulatedApps } from './apps.js';
import { CancelRules } from './cancel-rules.js';
import { CARD_PRODUCT, CardRules } from './card-rules.js';
import { SimulatedDatabase, type OrdersCommit, type StoredRow } from './database.js';
import { checkLimits } from './limit-rules.js';
import { Machines } from './machines.js';
import { tolerateOutage, type SimulatedNode } from './node.js';
import { SimulatedOperator } from './operator.js';
import { PlatformRules } from './platform-rules.js';
import { ReversalRules } from './reversal-rules.js';
import { RoutingRules } from './routing-rules.js';
import { someSale, UNDERPAID_FEN, type Sale } from './sales.js';
import {
  QUIET_PERIOD_MS,
  someSetup,
  someTrade,
  SUPPLIER_HABITS,
  type SimulatedSetup,
  type Trade,
} from './settings.js';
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
export async function simulate(seed: number, onTrace?: (line: string) => void) {
  const world = new World(seed, onTrace);
  await world.storm();
  await world.calm();
  return world.audit();
}

export class World {
  readonly timeline: Timeline;
  readonly faultRate: number;
  /** The share of charges that suppliers take back. */
  readonly reversalRate: number;
  readonly trade: Trade;
  readonly database: SimulatedDatabase;
  readonly setup: SimulatedSetup;
  /** Sales may share an account, so it knows each by its order's number instead. */
  ledger = new Ledger();
  apps: SimulatedApps = new SimulatedApps(this);
  readonly platformRules: PlatformRules = new PlatformRules(this);
  readonly routingRules: RoutingRules = new RoutingRules(this);
  readonly cancelRules: CancelRules = new CancelRules(this);
  readonly reversalRules: ReversalRules = new ReversalRules(this);
  readonly cardRules: CardRules = new CardRules(this);
  isOver = false;
  /** The database's. */
  hasClockStepped = false;
  /** A restore, or the loss of a witness. Nothing else may take a person to the database. */
  hasHadMishap = false;
  /** A copy from before a step forward takes that step for downtime, so its delays end early. */
  mayHaveForgottenClockStep = false;
  /** By order number, as are the sales. */
  readonly acceptedPrices = new Set<string>();
  readonly sales = new Map<string, Sale>();
  readonly #wrongs = new Set<string>();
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
    this.reversalRate = timeline.pick([0, 0, 0.3, 0.8]);
    const habits = { faultRate: timeline.pick([0, 0.03, 0.1]), takesNoReadLocks: timeline.chance(0.25) };
    this.database = new SimulatedDatabase(timeline, habits, (commit) => this.#reviewCommit(commit));
    this.trade = someTrade(timeline);
    this.setup = someSetup(timeline, this.trade, { whole: true });
    this.#machines = new Machines(this);
    this.restartOperator();
  }

  get #nodes() {
    return this.#machines.nodes;
  }

  get suppliers() {
    return [...this.#accounts.values()];
  }

  /** The sale that an order is for, also if it only replaces another. */
  saleBehind(outOrderId: string): Sale {
    return (
      this.sales.get(outOrderId) ??
      this.saleBehind(this.originalOf(this.database.orders.get(outOrderId)!).outOrderId)
    );
  }

  originalOf({ terms }: StoredRow) {
    return [...this.database.orders.values()].find(({ id }) => id === terms.makesGood)!;
  }

  recordCharge(outOrderId: string, supplier: string, requestId: string) {
    this.ledger.recordCharge({ supplier, requestId, account: outOrderId });
  }

  wasCharged(outOrderId: string) {
    return this.ledger.charges.some(({ account }) => account === outOrderId);
  }

  /** A checker has found a rule broken. */
  wrong(outOrderId: string, how: string) {
    this.trace(() => `WRONG: ${outOrderId} ${how}`);
    this.#wrongs.add(`${outOrderId} ${how}`);
  }

  /** Two people hear of a reversal at about the same time. */
  alertOperators() {
    const { timeline } = this;
    const soonMs = timeline.between(0, 3000);
    for (const delayMs of [soonMs, soonMs + timeline.between(0, 50)])
      timeline.after(delayMs, () => this.#operator.attendToReversals().catch(tolerateOutage));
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

  #reviewCommit(commit: OrdersCommit) {
    checkLimits(this, commit);
    this.cancelRules.review(commit);
    this.reversalRules.review(commit);
  }

  /** Sees each commit of an order that its node learns of. */
  review(change: Change<Order>) {
    this.platformRules.review(change);
    const { outOrderId, terms, progress } = change.subject;
    if (!change.history.some(({ event, cause }) => event === 'failed' && cause?.code === 'deadline-passed'))
      return;
    const hadItsTime =
      this.timeline.now - this.saleBehind(outOrderId).firstSentAt! > terms.deadlineMs - TIME_SLACK_MS;
    this.#failedByDeadline.push({ outOrderId, hadItsTime, deadlineAt: progress.deadlineAt });
  }

  trace(describe: () => string) {
    this.#onTrace?.(`${this.timeline.now % 1e9} ${describe()}`);
  }

  audit() {
    const [orders, messages] = [this.ledger.audit(), this.apps.audit()];
    orders.notNotified = orders.notNotified.filter(
      (number) => !this.reversalRules.wasRefunded(number) && !this.cardRules.outOfReach.has(number),
    );
    const lostCards = this.cardRules.lost();
    const unremedied = this.reversalRules.unremedied();
    const areMessagesClean =
      messages.areMessagesAcknowledged && messages.undelivered.length + messages.misdelivered.length === 0;
    const wronged = this.#wronged();
    return {
      ...orders,
      ...messages,
      wronged,
      unremedied,
      lostCards,
      cardsDelivered: this.cardRules.deliveredCount,
      reversed: this.reversalRules.takenBack.size,
      wasStopped: this.#wasStopped,
      isClean:
        isClean(orders) &&
        wronged.length + unremedied.length + lostCards.length === 0 &&
        orders.acknowledged === ORDERS &&
        areMessagesClean,
    };
  }

  /** Orders that a clock or budan's own absence failed, that were charged at a price which nobody accepted, or against a checker's rules. */
  #wronged() {
    const { downtimes } = this.#machines;
    const wasInDowntime = ({ deadlineAt }: { deadlineAt: number }) =>
      !this.hasClockStepped &&
      downtimes.some(([from, until]) => from + TIME_SLACK_MS < deadlineAt && deadlineAt < until);
    return [
      ...this.#failedByDeadline.filter((failure) => !failure.hadItsTime || wasInDowntime(failure)),
      ...[...this.sales.values()].filter(
        ({ paidFen, outOrderId }) =>
          paidFen === UNDERPAID_FEN && this.wasCharged(outOrderId) && !this.acceptedPrices.has(outOrderId),
      ),
    ]
      .map(({ outOrderId }) => outOrderId)
      .concat(this.platformRules.wronged(), [...this.#wrongs]);
  }

  async storm() {
    const { timeline } = this;
    const sometime = (action: () => unknown) => timeline.after(timeline.between(0, STORM_MS), action);
    if (this.trade.stock) void this.#operator.importStock();
    // Orders that arrive at once race for what is left of a limit.
    const rushAt = timeline.between(0, STORM_MS / 2);
    for (let index = 0; index < ORDERS; index++) {
      const sale = someSale(
        timeline,
        `N${index}`,
        this.trade.stock && timeline.chance(0.8) ? CARD_PRODUCT : 'vip',
      );
      this.sales.set(sale.outOrderId, sale);
      timeline.after(timeline.pick([rushAt, timeline.between(0, STORM_MS / 2)]), () => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#enquire(sale));
      if (timeline.chance(0.15)) sometime(() => this.#cancel(sale));
    }
    if (timeline.chance(0.3))
      timeline.after(timeline.between(0, 1000), () => this.#operator.pausePart().catch(tolerateOutage));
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
        .then(() =>
          Promise.all([
            this.#operator.attendToParked(),
            this.#operator.attendToReversals(),
            this.#operator.attendToStock(),
            this.#operator.attendToMessages(),
          ]),
        )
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
  hear({ outOrderId, succeeded, reversedAt, cards }: OrderResult): CallbackAnswer {
    if (this.platformRules.refusesCredentials()) return { status: 'unavailable' };
    if (this.timeline.fault(this.faultRate / 2)) return { status: 'rejected' };
    if (reversedAt !== undefined) {
      this.reversalRules.noteReversalHeard(outOrderId);
      return { status: 'delivered' };
    }
    if (succeeded) this.cardRules.noteSuccess(this.saleBehind(outOrderId), cards);
    if (succeeded) this.platformRules.noteSuccessHeard(outOrderId);
    this.ledger.recordResult({ platform: 'shop', outOrderId }, succeeded ? 'succeeded' : 'failed');
    return { status: 'delivered' };
  }

  async #place(sale: Sale) {
    if (sale.firstSentAt === undefined) this.platformRules.setTimeLimit(sale.outOrderId);
    sale.firstSentAt ??= this.timeline.now;
    const timeLimit = this.platformRules.timeLimitOf(sale.outOrderId);
    const arrival = { ...sale, timeLimit, traceId: 'trace' };
    for (;;) {
      const admission = await this.#askAbout(({ services }) => services.orderIntake.submit(arrival));
      if (admission && 'order' in admission) {
        this.ledger.recordAcknowledgement({ ...sale, account: sale.outOrderId });
        return this.#believe(sale, admission);
      }
      // A restore may lose a finished order's cards, and no repeat is answered without them. The platform has them already.
      const hasItsCards =
        sale.productCode === CARD_PRODUCT && this.ledger.resultsOf(sale).includes('succeeded');
      if (this.hasHadMishap && hasItsCards)
        return this.ledger.recordAcknowledgement({ ...sale, account: sale.outOrderId });
      await this.timeline.sleep(500);
    }
  }

  /** As JD does, which refunds on "failed", and may be told so of an order that has not arrived. */
  async #enquire(sale: Sale) {
    const barsUnknown = this.timeline.chance(0.5);
    const lookup = await this.#askAbout(({ services }) =>
      barsUnknown
        ? services.orderIntake.bar({ ...sale, traceId: 'trace' }, 'unknown-order')
        : services.orderIntake.find(sale.platform, sale.outOrderId),
    );
    if (lookup?.verdict === 'found') this.#believe(sale, lookup);
  }

  /** The platform refunds if the answer is "failed". The cancel may come before the order. */
  async #cancel(sale: Sale) {
    const answer = await this.#askAbout(({ services }) =>
      services.orderIntake.cancel({ ...sale, traceId: 'trace' }),
    );
    if (answer?.verdict !== 'found') return;
    this.cancelRules.noteTaken(sale.outOrderId);
    this.#believe(sale, answer);
  }

  /** An answer that shows a success carries its cards. If they cannot be read, none comes. */
  #askAbout<Answer extends { verdict: string; order?: Order }>(
    handle: (node: SimulatedNode) => Promise<Answer>,
  ) {
    return this.ask(async (node) => {
      const answer = await handle(node);
      const cards = answer.order && node.services.cards.ofOrder(answer.order);
      return Promise.resolve(cards).then(
        (cards) => ({ ...answer, cards }),
        () => undefined,
      );
    });
  }

  #believe(sale: Sale, { order, cards }: { order: Order; cards?: Card[] }) {
    const state = stateOf(order.status);
    if (state === 'succeeded') this.cardRules.noteSuccess(sale, cards);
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
