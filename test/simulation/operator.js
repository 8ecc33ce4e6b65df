import { EVERYTHING } from '#src/retry/destinations.js';
import { MESSAGE_OPERATOR, OPERATOR } from '#src/wiring/tokens.js';
import { SimulatedNode } from './node.js';
import { SUPPLIERS } from './settings.js';

const SIGNED = { actor: 'operator', note: 'simulated', dryRun: false };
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

  constructor(world, setup) {
    this.#world = world;
    this.#process = new SimulatedNode(world, 'command', setup);
    this.#commands = this.#process.parts.get(OPERATOR);
  }

  async meddle() {
    const { timeline } = this.#world;
    const { store } = this.#process;
    const some = async (filter) =>
      (await store.orderSearch.list(filter, 100)).filter(() => timeline.chance(0.6));
    const actions = [
      async () => this.#commands.park(await some({ isUnfinished: true }), SIGNED),
      async () => this.#commands.cancel(await some({ isUnfinished: true }), SIGNED),
      async () => this.#resolve(await some({ isParked: true })),
      async () => this.#resolve(await some({ isParked: true })),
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
    await this.#resolve(parked.filter((stored) => !hasResult(stored)));
    const outOrderId = parked.filter(hasResult).map(({ order }) => order.outOrderId);
    if (outOrderId.length > 0) await this.#repush({ outOrderId });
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

  #repush(parameters) {
    return this.#process.jobs.get('retry-failed-orders').run({ includeParked: true, ...parameters }, SIGNED);
  }

  #resolve(orders) {
    const { ledger, timeline } = this.#world;
    return Promise.all(
      orders.map((stored) => {
        const wasCharged = ledger.charges.some(({ account }) => account === stored.order.account);
        const resolution = wasCharged ? 'charged' : timeline.pick(['not-charged', 'failed']);
        return this.#commands.resolve([stored], resolution, { ...SIGNED, force: timeline.chance(0.5) });
      }),
    );
  }
}
