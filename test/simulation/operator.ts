import { isDeepStrictEqual } from 'node:util';
import type { StoredOrder } from '#src/adapters/store/orders/order-search.js';
import type { OrderFilter } from '#src/domain/orders/filter.js';
import { keepListedResult, type OrderRequest } from '#src/domain/orders/interventions.js';
import { heldForReversal } from '#src/domain/orders/reversal.js';
import type { Order } from '#src/domain/orders/order.js';
import { OrderStatus } from '#src/domain/orders/status.js';
import { pauseKeyOf, type PauseScope } from '#src/domain/routing/route-pause.js';
import { EVERYTHING } from '#src/engine/destinations/destinations.js';
import type { Change } from '#src/engine/records/record.js';
import type { Reason } from '#src/lib/reasons/reason.js';
import type { ActionRequest } from '#src/services/operations/actions.js';
import { recoverDatabase } from '#src/services/orders/recovery.js';
import type { OrderAction } from '#src/services/orders/selection.js';
import { STOCK } from './card-rules.js';
import { SimulatedNode } from './node.js';
import { SUPPLIER_HABITS, type SimulatedSetup } from './settings.js';
import type { SimulatedFolder } from './state-folder.js';
import { importStock, vouchForStock } from './stock-keeper.js';
import type { World } from './world.js';

const SIGNED = { actor: 'operator', note: 'simulated', dryRun: false };
const BY_HAND = { actor: 'colleague', note: 'topping up by hand', dryRun: false };
const HELD_BY_HAND: Reason = { code: 'operator-hold', note: BY_HAND.note };
const PAUSABLE = [
  EVERYTHING,
  'platform:shop',
  'app:crm',
  'app:erp',
  ...[STOCK, ...Object.keys(SUPPLIER_HABITS)].map((name) => `supplier:${name}`),
];

/** A person with the commands. They look at the suppliers' books and tell the truth, but cannot see the network. */
export class SimulatedOperator {
  readonly #world: World;
  readonly #process: SimulatedNode;

  constructor(world: World, setup: SimulatedSetup, folder: SimulatedFolder) {
    this.#world = world;
    this.#process = new SimulatedNode(world, 'command', setup, { folder, isNode: false });
    this.#process.services.orderEngine.events.on('committed', (change) => this.#topUpByHand(change));
  }

  get clock() {
    return this.#process.clock;
  }

  async meddle() {
    const { timeline } = this.#world;
    const { store } = this.#process;
    const some = async (filter: OrderFilter) => {
      const seen = (await store.orderSearch.list(filter, 100)).filter(() => timeline.chance(0.6));
      // The page stays open for a while, and the orders move on.
      if (timeline.chance(0.5)) await this.clock.sleep(timeline.between(0, 4000));
      return seen.filter(({ order }) => !isDeepStrictEqual(order.progress.hold, HELD_BY_HAND));
    };
    const actions = [
      async () => this.#act({ name: 'park' }, await some({ isUnfinished: true }), SIGNED),
      async () => this.#act({ name: 'park' }, await some({ isUnfinished: true }), BY_HAND),
      async () => this.#act({ name: 'repush' }, await some({ isUnfinished: true }), SIGNED),
      async () => this.#act({ name: 'cancel' }, await some({ isUnfinished: true }), SIGNED),
      async () => this.#resolve(await some({ isParked: true })),
      async () => this.#resolve(await some({ isParked: true })),
      () => this.#cancelBehindColleague(),
      () => this.#repush({ ignoreDueTime: true }),
      () => store.destinations.pause(timeline.pick(PAUSABLE), { ...SIGNED, until: this.#someEnd() }),
      () => this.resumeAll(),
    ];
    await timeline.pick(actions)();
  }

  importStock() {
    return importStock(this.#world, this.#process);
  }

  attendToStock() {
    return vouchForStock(this.#world, this.#process);
  }

  /** Of a supplier that is in use. */
  pausePart() {
    const { timeline, routingRules, setup } = this.#world;
    const { supplier } = timeline.pick(setup.config.products.get('vip')!.offers);
    const part = timeline.pick([
      { carrier: 'mobile' },
      { province: '广东' },
      { product: 'vip' },
      { carrier: 'unicom', province: '广东' },
    ]);
    const [scope, until] = [{ supplier, ...part } satisfies PauseScope, this.#someEnd()];
    return routingRules.pausing(scope, until, () =>
      this.#process.store.destinations.pause(pauseKeyOf(scope), { ...SIGNED, until }),
    );
  }

  /** A timed pause must end by itself, unless the clock that it goes by has stepped. */
  resumeAll() {
    const { destinations } = this.#process.store;
    return this.#world.routingRules.resuming(async () => {
      const pauses = [...(await destinations.pauses())];
      const lasting = pauses.filter(([, { until }]) => until === undefined || this.#world.hasClockStepped);
      await destinations.resume(lasting.map(([key]) => key));
    });
  }

  /** Records the reversals that the suppliers' books show, and picks a remedy for each, whatever a colleague is doing. */
  async attendToReversals() {
    const { timeline, reversalRules } = this.#world;
    if (reversalRules.takenBack.size === 0) return;
    const listed = () =>
      this.#process.store.orderSearch.list({ outOrderIds: [...reversalRules.takenBack] }, 100);
    // After a restore, our own stock may have filled an order whose forgotten charge was taken back.
    const isUnrecorded = ({ order: { progress } }: StoredOrder) =>
      !progress.reversal && !progress.request?.isStock;
    const unrecorded = (await listed()).filter(isUnrecorded);
    await this.#act({ name: 'reverse' }, unrecorded, SIGNED);
    const seen = await listed();
    if (timeline.fault(0.5)) await this.clock.sleep(timeline.between(0, 2000));
    for (const stored of seen) {
      const name = timeline.pick(['charge-again', 'charge-again', 'refund']);
      await this.#act({ name }, [stored], { ...SIGNED, notRefunded: true });
    }
    const waiting = seen.filter(({ record }) => record?.parkedReason?.code === 'being-made-good');
    await this.#act({ name: 'repush' }, waiting, SIGNED);
  }

  /** Touches nothing but parked orders, so an order that is stuck without being parked stays unfinished. */
  async attendToParked() {
    const parked = await this.#process.store.orderSearch.list({ isParked: true }, 100);
    const hasResult = ({ order }: StoredOrder) => order.status === 'CHARGED' || order.status === 'FAILED';
    const open = parked.filter((stored) => !hasResult(stored) && this.#mayAttendTo(stored));
    const isPriceWrong = ({ order }: StoredOrder) =>
      order.progress.isUnderpaid && order.progress.hold === undefined;
    await this.#resolve(open.filter((stored) => !isPriceWrong(stored) || this.#world.timeline.chance(0.3)));
    for (const stored of open.filter(isPriceWrong)) {
      this.#world.acceptedPrices.add(this.#world.saleBehind(stored.order.outOrderId).outOrderId);
      await this.#act({ name: 'repush' }, [stored], { ...SIGNED, acceptPrice: true });
    }
    // A re-push would only make the view of whoever is choosing its remedy stale.
    const awaitsRemedy = ({ order }: StoredOrder) => order.status === 'CHARGED' && heldForReversal(order);
    const outOrderId = parked
      .filter((stored) => hasResult(stored) && !awaitsRemedy(stored))
      .map(({ order }) => order.outOrderId);
    if (outOrderId.length > 0) await this.#repush({ outOrderId });
  }

  /** Only after a mishap. A stop or a doubt that has no cause is left standing, and so fails the run. */
  async attendToDatabase() {
    const { store, services, folder } = this.#process;
    if (!this.#world.hasHadMishap) return;
    const trouble = await store.trouble(folder);
    const needsRecovery =
      trouble?.kind === 'behind' || (trouble?.kind === 'unvouched' && this.#world.timeline.chance(0.3));
    if (!needsRecovery) return;
    this.#world.trace(() => 'the operator recovers the database');
    if (this.#world.timeline.chance(0.5)) await this.#importResults();
    await recoverDatabase(services, SIGNED);
  }

  /** Likewise touches only what is parked, or tied to an instance that is gone. */
  async attendToMessages() {
    const { messageOperations } = this.#process.services;
    await messageOperations.act({ instance: 'gone' }, 'release', SIGNED);
    this.#world.apps.repushes++;
    for (const calls of [true, false]) {
      if (this.#world.timeline.chance(0.5))
        await this.#process.runJob('retry-messages', { state: 'parked', calls }, SIGNED);
      else await messageOperations.act({ calls, state: ['parked'] }, 'resend', SIGNED);
    }
  }

  /** Two people look at the same stuck orders, and the one who would refund them is the slower. */
  async #cancelBehindColleague() {
    const { store } = this.#process;
    await store.destinations.pause(EVERYTHING, SIGNED);
    await this.clock.sleep(this.#world.timeline.between(0, 3000));
    const seen = await store.orderSearch.list({ statuses: [OrderStatus.RECEIVED], isParked: false }, 100);
    await this.#act({ name: 'park' }, seen, BY_HAND);
    await this.#act({ name: 'cancel' }, seen, SIGNED);
    await this.resumeAll();
  }

  /** As from the platform's export, which has the results that it has heard. */
  async #importResults() {
    const { store, services } = this.#process;
    const ids = (await store.orderSearch.list({ isUnfinished: true }, 100)).map(({ id }) => id);
    await services.orderEngine.intervene(ids, ({ subject }) => {
      const result = this.#world.ledger.resultsOf(subject).at(-1);
      return result && keepListedResult(subject, result, SIGNED);
    });
  }

  async #act(action: OrderAction, orders: StoredOrder[], request: ActionRequest & OrderRequest) {
    const { cancelRules, reversalRules } = this.#world;
    const outcomes = await this.#process.services.orderOperations.apply(orders, action, request);
    for (const { outOrderId, refusal } of outcomes) {
      if (refusal !== undefined) this.#world.trace(() => `${action.name} of ${outOrderId}: ${refusal}`);
      else if (action.name === 'cancel') cancelRules.noteTaken(outOrderId);
      else if (action.name === 'refund') reversalRules.noteRefund(outOrderId);
    }
  }

  #someEnd() {
    const { timeline } = this.#world;
    return timeline.pick([undefined, timeline.now + timeline.between(1000, 12_000)]);
  }

  #mayAttendTo({ record }: StoredOrder) {
    return this.#world.hasHadMishap || record?.queue !== 'unvouched';
  }

  #topUpByHand({ subject: { status, outOrderId, terms }, history }: Change<Order>) {
    const world = this.#world;
    const { timeline, hasHadMishap } = world;
    const isParkedForIt = history.some(
      ({ action, note }) => action?.code === 'park' && note === BY_HAND.note,
    );
    if (terms.deliversCards || !isParkedForIt || status !== 'RECEIVED' || hasHadMishap || !timeline.hasFaults)
      return;
    world.acceptedPrices.add(world.saleBehind(outOrderId).outOrderId);
    if (!world.wasCharged(outOrderId)) world.recordCharge(outOrderId, 'hand', '');
  }

  #repush(parameters: object) {
    return this.#process.runJob('retry-failed-orders', { includeParked: true, ...parameters }, SIGNED);
  }

  /** A person's word must not make such an order succeed, so the supplier is asked again. */
  async #fetchCards(stored: StoredOrder) {
    const { hasHadMishap, cardRules } = this.#world;
    const { outOrderId, progress } = stored.order;
    await this.#act({ name: 'resolve', as: 'charged' }, [stored], {
      ...SIGNED,
      force: true,
      chargedElsewhere: true,
      notRefunded: true,
    });
    await this.#act({ name: 'repush' }, [stored], SIGNED);
    const canAsk =
      SUPPLIER_HABITS[progress.request?.supplier ?? '']?.canQuery &&
      stored.record?.parkedReason?.code !== 'repointed';
    if (hasHadMishap || !canAsk) cardRules.outOfReach.add(outOrderId);
  }

  #resolve(orders: StoredOrder[]) {
    const { ledger, timeline } = this.#world;
    return Promise.all(
      orders.map((stored) => {
        const wasCharged = this.#world.wasCharged(stored.order.outOrderId);
        if (wasCharged && stored.order.terms.deliversCards) return this.#fetchCards(stored);
        const wasRefunded = ledger.resultsOf(stored.order).includes('failed');
        const resolution = wasCharged
          ? 'charged'
          : wasRefunded
            ? 'failed'
            : timeline.pick(['not-charged', 'failed']);
        const confirmed = { force: timeline.chance(0.5), chargedElsewhere: true, notRefunded: !wasRefunded };
        return this.#act({ name: 'resolve', as: resolution }, [stored], { ...SIGNED, ...confirmed });
      }),
    );
  }
}
