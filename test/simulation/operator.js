import { keepListedResults } from '#src/orders/listed-results.js';
import { recoverDatabase } from '#src/orders/recovery.js';
import { EVERYTHING } from '#src/retry/destinations.js';
import { MESSAGE_OPERATOR, OPERATOR, ORDER_ENGINE } from '#src/wiring/tokens.js';
import { SimulatedNode } from './node.js';
import { SUPPLIERS } from './settings.js';

const SIGNED = { actor: 'operator', note: 'simulated', dryRun: false };
const BY_HAND = { actor: 'colleague', note: 'topping up by hand', dryRun: false };
const PAUSABLE = [
  EVERYTHING,
  'platform:shop',
  'app:crm',
  'app:erp',
  ...Object.keys(SUPPLIERS).map((name) => `supplier:${name}`),
];

/** A person with the commands. They look at the suppliers' books and tell the truth, but cannot see the network. */
export class SimulatedOperator {
  #world;
  #process;
  #commands;

  constructor(world, setup, folder) {
    this.#world = world;
    this.#process = new SimulatedNode(world, 'command', setup, { folder, isNode: false });
    this.#commands = this.#process.parts.get(OPERATOR);
    this.#process.parts.get(ORDER_ENGINE).runner.on('committed', (change) => this.#topUpByHand(change));
  }

  get clock() {
    return this.#process.clock;
  }

  async meddle() {
    const { timeline } = this.#world;
    const { store } = this.#process;
    const some = async (filter) => {
      const seen = (await store.orderSearch.list(filter, 100)).filter(() => timeline.chance(0.6));
      // The page stays open for a while, and the orders move on.
      if (timeline.chance(0.5)) await this.clock.sleep(timeline.between(0, 4000));
      return seen.filter(({ order }) => !order.progress.hold?.includes(BY_HAND.note));
    };
    const actions = [
      async () => this.#commands.park(await some({ isUnfinished: true }), SIGNED),
      async () => this.#commands.park(await some({ isUnfinished: true }), BY_HAND),
      async () => this.#commands.repush(await some({ isUnfinished: true }), SIGNED),
      async () => this.#commands.cancel(await some({ isUnfinished: true }), SIGNED),
      async () => this.#resolve(await some({ isParked: true })),
      async () => this.#resolve(await some({ isParked: true })),
      () => this.#cancelBehindColleague(),
      () => this.#repush({ ignoreDueTime: true }),
      () => store.destinations.pause(timeline.pick(PAUSABLE), SIGNED),
      () => this.resumeAll(),
    ];
    await timeline.pick(actions)();
  }

  resumeAll() {
    return this.#process.store.destinations.resume(PAUSABLE);
  }

  /** Touches nothing but parked orders, so an order that is stuck without being parked stays unfinished. */
  async attendToParked() {
    const parked = await this.#process.store.orderSearch.list({ isParked: true }, 100);
    const hasResult = ({ order }) => order.status === 'CHARGED' || order.status === 'FAILED';
    const open = parked.filter((stored) => !hasResult(stored) && this.#mayAttendTo(stored));
    const isPriceWrong = ({ order }) => order.progress.isUnderpaid && order.progress.hold === undefined;
    await this.#resolve(open.filter((stored) => !isPriceWrong(stored) || this.#world.timeline.chance(0.3)));
    for (const stored of open.filter(isPriceWrong)) {
      this.#world.acceptedPrices.add(stored.order.account);
      await this.#commands.repush([stored], { ...SIGNED, acceptPrice: true });
    }
    const outOrderId = parked.filter(hasResult).map(({ order }) => order.outOrderId);
    if (outOrderId.length > 0) await this.#repush({ outOrderId });
  }

  /** Only after a mishap. A stop or a doubt that has no cause is left standing, and so fails the run. */
  async attendToDatabase() {
    const { store, parts, folder } = this.#process;
    if (!this.#world.hasHadMishap) return;
    const trouble = await store.trouble(folder);
    const needsRecovery =
      trouble?.kind === 'behind' || (trouble?.kind === 'unvouched' && this.#world.timeline.chance(0.3));
    if (!needsRecovery) return;
    this.#world.trace(() => 'the operator recovers the database');
    if (this.#world.timeline.chance(0.5)) await this.#importResults();
    await recoverDatabase(store, parts.get(ORDER_ENGINE).runner, SIGNED);
  }

  /** Likewise touches only what is parked, or tied to an instance that is gone. */
  async attendToMessages() {
    const { parts, jobs } = this.#process;
    await parts.get(MESSAGE_OPERATOR).apply('release', { instance: 'gone' }, SIGNED);
    this.#world.apps.repushes++;
    for (const calls of [true, false]) {
      if (this.#world.timeline.chance(0.5))
        await jobs.get('retry-messages').run({ state: 'parked', calls }, SIGNED);
      else await parts.get(MESSAGE_OPERATOR).apply('resend', { isCall: calls }, SIGNED);
    }
  }

  /** Two people look at the same stuck orders, and the one who would refund them is the slower. */
  async #cancelBehindColleague() {
    const { store } = this.#process;
    await store.destinations.pause(EVERYTHING, SIGNED);
    await this.clock.sleep(this.#world.timeline.between(0, 3000));
    const seen = await store.orderSearch.list({ statuses: ['RECEIVED'], isParked: false }, 100);
    await this.#commands.park(seen, BY_HAND);
    await this.#commands.cancel(seen, SIGNED);
    await this.resumeAll();
  }

  /** As from the platform's export, which has the results that it has heard. */
  async #importResults() {
    const { store, parts } = this.#process;
    const orders = await store.orderSearch.list({ isUnfinished: true }, 100);
    const heard = orders.flatMap(({ order }) =>
      this.#world.ledger.resultsOf(order).map((result) => [order.id, result]),
    );
    await keepListedResults(parts.get(ORDER_ENGINE).runner, new Map(heard), SIGNED.actor);
  }

  #mayAttendTo({ record }) {
    return this.#world.hasHadMishap || record.lane !== 'unvouched';
  }

  #topUpByHand({ subject: { status, account }, history }) {
    const { ledger, timeline, hasHadMishap } = this.#world;
    const isParkedForIt = history.some(({ action, note }) => action === 'stopped' && note === BY_HAND.note);
    if (!isParkedForIt || status !== 'RECEIVED' || hasHadMishap || !timeline.hasFaults) return;
    this.#world.acceptedPrices.add(account);
    if (!ledger.charges.some((charge) => charge.account === account))
      ledger.recordCharge({ supplier: 'hand', requestId: '', account });
  }

  #repush(parameters) {
    return this.#process.jobs.get('retry-failed-orders').run({ includeParked: true, ...parameters }, SIGNED);
  }

  #resolve(orders) {
    const { ledger, timeline } = this.#world;
    return Promise.all(
      orders.map((stored) => {
        const wasCharged = ledger.charges.some(({ account }) => account === stored.order.account);
        const wasRefunded = ledger.resultsOf(stored.order).includes('failed');
        const resolution = wasCharged
          ? 'charged'
          : wasRefunded
            ? 'failed'
            : timeline.pick(['not-charged', 'failed']);
        const confirmed = { force: timeline.chance(0.5), chargedElsewhere: true, notRefunded: !wasRefunded };
        return this.#commands.resolve([stored], resolution, { ...SIGNED, ...confirmed });
      }),
    );
  }
}
