import { LONGEST_GAP_MS } from '#src/adapters/store/guard/membership.js';
import { SimulatedNode } from './node.js';
import { LEASE_MS, someSetup } from './settings.js';
import { SimulatedFolder } from './state-folder.js';
import type { World } from './world.js';

const CLOCK_STEP_MS = 3 * 3_600_000;

/** The nodes with their state folders, and all that may befall them and the database. */
export class Machines {
  nodes: SimulatedNode[];
  /** When all nodes were down. */
  readonly downtimes: [from: number, until: number][] = [];
  #isBusy = false;
  readonly #world: World;

  constructor(world: World) {
    const { timeline } = (this.#world = world);
    const shared = timeline.chance(0.3) ? new SimulatedFolder() : undefined;
    this.nodes = ['a', 'b', 'c']
      .slice(0, timeline.between(1, 3))
      .map((name) => this.#start({ name, folder: shared ?? new SimulatedFolder() }));
  }

  async strike() {
    const world = this.#world;
    const { timeline, database } = world;
    const node = timeline.pick(this.nodes);
    const blows: Record<string, (() => unknown) | undefined> = {
      crashes: () => this.#restart([node]),
      freezes: () => node.clock.freeze(timeline.between(LEASE_MS / 2, 4 * LEASE_MS)),
      reloads: () => node.reload(someSetup(timeline, world.trade, { whole: false })),
      'sees the database go down': () => database.goDown(timeline.between(100, 2 * LEASE_MS)),
      'has its wall clock step': () => node.clock.step(timeline.pick([-1, 1]) * CLOCK_STEP_MS),
      ...timeline.pick([
        {
          'sees the database stop flushing': () => database.becomeUnfit(timeline.between(100, 2 * LEASE_MS)),
        },
        { 'goes down with all the others': () => this.#alone(() => this.#downtime()) },
        { 'leaves and comes back': () => this.#alone(() => this.#rollingRestart(node)) },
        { 'comes back without its state folder': () => this.#loseFolder(node) },
        { 'can no longer write its state folder': () => this.#breakFolder(node) },
      ]),
    };
    const blow = timeline.pick(Object.keys(blows));
    world.trace(() => `${node.name} ${blow}`);
    await blows[blow]?.();
  }

  /** A step forward that no running node sees is downtime to budan, so the nodes stay up until one has seen it. */
  stepDatabaseClock() {
    const { timeline, database } = this.#world;
    return this.#alone(async () => {
      await timeline.sleep(1000);
      if (!this.nodes.every(({ store }) => store.guard.isVouchedFor)) return;
      const stepMs = timeline.pick([-1, 1]) * CLOCK_STEP_MS;
      this.#world.trace(() => `the database's clock steps by ${stepMs}`);
      this.#world.hasClockStepped = true;
      database.stepClock(stepMs);
      do await timeline.sleep(200);
      while (!(await database.isClockSteady()));
    });
  }

  /** Takes a copy now, and puts it back later, perhaps twice. */
  async restoreLater(withinMs: number) {
    const { timeline, database } = this.#world;
    const copy = await database.dump();
    // Before the first heartbeat it has no time of its own, which the later rows that are kept would need.
    if (new Map(copy).get('budan_database')?.[0]?.worked_at === 0) return;
    const takenAt = timeline.now;
    const backups = this.nodes.map(({ folder }) => folder.backUp());
    for (let times = timeline.pick([1, 1, 2]); times > 0; times--) {
      await timeline.sleep(timeline.between(0, withinMs));
      const isOld = timeline.now - takenAt > LONGEST_GAP_MS;
      const manner = timeline.pick(['cold', 'cold', 'failover', isOld ? 'live' : 'failover']);
      if (this.#isBusy || !timeline.hasFaults) continue;
      await database.restore(copy, { isReplica: manner === 'failover' }, () => {
        this.#world.trace(() => `the copy of ${takenAt % 1e9} is restored, ${manner}`);
        this.#world.hasHadMishap = true;
        this.#world.mayHaveForgottenClockStep ||= this.#world.hasClockStepped;
        if (manner !== 'cold') return;
        for (const [index, { folder }] of this.nodes.entries())
          if (timeline.chance(0.3)) folder.putBack(timeline.pick([backups[index], undefined]));
        if (timeline.chance(0.2)) for (const { folder } of this.nodes) folder.move();
        this.#restart(this.nodes);
        this.#world.restartOperator();
      });
    }
  }

  #start({ name, folder }: { name: string; folder: SimulatedFolder }) {
    return new SimulatedNode(this.#world, name, this.#world.setup, { folder }).serve();
  }

  #restart(nodes: SimulatedNode[]) {
    if (this.#isBusy) return;
    for (const { clock } of nodes) clock.isDead = true;
    this.#revive(nodes);
  }

  #revive(nodes: SimulatedNode[]) {
    this.nodes = this.nodes.map((node) => (nodes.includes(node) ? this.#start(node) : node));
  }

  async #alone(blow: () => Promise<void>) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await blow().finally(() => (this.#isBusy = false));
  }

  async #downtime() {
    const { timeline } = this.#world;
    const from = timeline.now;
    for (const { clock } of this.nodes) clock.isDead = true;
    await timeline.sleep(timeline.between(4000, 15_000));
    this.downtimes.push([from, timeline.now]);
    this.#revive(this.nodes);
  }

  async #rollingRestart(node: SimulatedNode) {
    const { timeline } = this.#world;
    await Promise.race([node.stop(), timeline.sleep(4 * LEASE_MS)]);
    node.clock.isDead = true;
    this.#revive([node]);
  }

  #loseFolder(node: SimulatedNode) {
    if (this.#isBusy) return;
    this.#world.hasHadMishap = true;
    node.folder.putBack();
    this.#restart([node]);
  }

  #breakFolder({ folder }: SimulatedNode) {
    this.#world.hasHadMishap = true;
    folder.isWritable = false;
  }
}
