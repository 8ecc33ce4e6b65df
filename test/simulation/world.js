import { stateOf } from '#src/orders/status.js';
import { isClean, Ledger } from '#src/sandbox/ledger.js';
import { INTAKE, NOTIFICATIONS } from '#src/wiring/tokens.js';
import { SimulatedApps } from './apps.js';
import { SimulatedDatabase } from './database.js';
import { SimulatedNode, tolerateOutage } from './node.js';
import { SimulatedOperator } from './operator.js';
import { LEASE_MS, QUIET_PERIOD_MS, someSetup, SUPPLIERS } from './settings.js';
import { SimulatedSupplier } from './suppliers.js';
import { Timeline } from './timeline.js';

const ORDERS = 4;
const STORM_MS = 10_000;
const CALM_STEP_MS = 3000;
const MAX_CALM_STEPS = 100;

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
  #accounts = new Map();
  #nodes;
  #operator;
  #onTrace;

  constructor(seed, onTrace) {
    const timeline = (this.timeline = new Timeline(seed));
    this.#onTrace = onTrace;
    this.faultRate = timeline.pick([0.02, 0.1, 0.2, 0.3]);
    this.database = new SimulatedDatabase(timeline, timeline.pick([0, 0.03, 0.1]));
    this.setup = someSetup(timeline, { whole: true });
    this.#nodes = ['a', 'b', 'c']
      .slice(0, timeline.between(1, 3))
      .map((name) => new SimulatedNode(this, name, this.setup).serve());
    this.#operator = new SimulatedOperator(this, this.setup);
  }

  trace(describe) {
    this.#onTrace?.(`${this.timeline.now % 1e9} ${describe()}`);
  }

  audit() {
    const [orders, messages] = [this.ledger.audit(), this.apps.audit()];
    const areMessagesClean =
      messages.areMessagesAcknowledged && messages.undelivered.length + messages.misdelivered.length === 0;
    return {
      ...orders,
      ...messages,
      isClean: isClean(orders) && orders.acknowledged === ORDERS && areMessagesClean,
    };
  }

  async storm() {
    const { timeline } = this;
    const sometime = (action) => timeline.after(timeline.between(0, STORM_MS), action);
    for (let index = 0; index < ORDERS; index++) {
      const sale = { platform: 'shop', outOrderId: `N${index}`, account: `A${index}` };
      timeline.after(timeline.between(0, STORM_MS / 2), () => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#place(sale));
      if (timeline.chance(0.3)) sometime(() => this.#enquire(sale));
    }
    for (let count = timeline.between(0, 6); count > 0; count--) sometime(() => this.#strike());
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
        .then(() => Promise.all([this.#operator.attendToParked(), this.#operator.attendToMessages()]))
        .catch(tolerateOutage);
      await timeline.runFor(CALM_STEP_MS);
    }
    // Whatever is still in the network arrives after the platform has its answers.
    this.isOver = true;
    for (const { clock } of this.#nodes) clock.isDead = true;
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

  #strike() {
    const { timeline } = this;
    const index = timeline.between(0, this.#nodes.length - 1);
    const node = this.#nodes[index];
    const blows = {
      crashes: () => {
        node.clock.isDead = true;
        this.#nodes[index] = new SimulatedNode(this, node.name, this.setup).serve();
      },
      freezes: () => node.clock.freeze(timeline.between(LEASE_MS / 2, 4 * LEASE_MS)),
      reloads: () => node.reload(someSetup(timeline, { whole: false })),
      'sees the database go down': () => this.database.goDown(timeline.between(100, 2 * LEASE_MS)),
    };
    const blow = timeline.pick(Object.keys(blows));
    this.trace(() => `${node.name} ${blow}`);
    blows[blow]();
  }
}
