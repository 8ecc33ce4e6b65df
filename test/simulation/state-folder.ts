import type { WitnessFolder } from '#src/adapters/store/guard/state-folder.js';
import type { FoundWitness, Witness } from '#src/adapters/store/guard/vouching.js';

/** One machine's witnesses. It outlives the machine's processes. */
export class SimulatedFolder implements WitnessFolder {
  isWritable = true;
  #files = new Map<string, FoundWitness>();
  #elsewhere: Witness[] = [];

  read() {
    return [...this.#files.values()];
  }

  readElsewhere() {
    return this.#elsewhere;
  }

  /** The database has a new address. */
  move() {
    this.#elsewhere = [...this.#elsewhere, ...this.read()];
    this.#files = new Map();
  }

  write(witness: Witness) {
    if (!this.isWritable) throw new Error('EROFS');
    this.#files.set(witness.id, { ...witness, isOriginal: true });
  }

  remove(ids: string[]) {
    if (!this.isWritable) throw new Error('EROFS');
    for (const id of ids) this.#files.delete(id);
  }

  backUp() {
    return this.read().map((witness): [string, FoundWitness] => [
      witness.id,
      { ...witness, isOriginal: false },
    ]);
  }

  /** With no backup, the folder is lost. */
  putBack(backup: [string, FoundWitness][] = []) {
    this.#files = new Map(backup);
    this.#elsewhere = [];
  }
}
