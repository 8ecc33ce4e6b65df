import type { OrdersCommit } from './database.js';
import type { World } from './world.js';

/** Once a platform or an operator has been told that a cancel was taken, its order gets no new request. */
export class CancelRules {
  readonly #world: World;
  readonly #cancelled = new Set<string>();

  constructor(world: World) {
    this.#world = world;
  }

  noteTaken(outOrderId: string) {
    this.#world.trace(() => `the cancel of ${outOrderId} is taken`);
    this.#cancelled.add(outOrderId);
  }

  review({ before, after }: OrdersCommit) {
    // A restore may take a cancel back.
    if (this.#world.hasHadMishap) return;
    for (const outOrderId of this.#cancelled) {
      const [was, is] = [before, after].map((rows) => rows.get(outOrderId)?.progress.request?.id);
      if (is !== undefined && is !== was) this.#world.wrong(outOrderId, 'got a new request after its cancel');
    }
  }
}
