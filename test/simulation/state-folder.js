/** One machine's witnesses. It outlives the machine's processes. */
export class SimulatedFolder {
  isWritable = true;
  #files = new Map();
  #elsewhere = [];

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

  write(witness) {
    if (!this.isWritable) throw new Error('EROFS');
    this.#files.set(witness.id, { ...witness, isOriginal: true });
  }

  remove(ids) {
    if (!this.isWritable) throw new Error('EROFS');
    for (const id of ids) this.#files.delete(id);
  }

  backUp() {
    return this.read().map((witness) => [witness.id, { ...witness, isOriginal: false }]);
  }

  /** With no backup, the folder is lost. */
  putBack(backup = []) {
    this.#files = new Map(backup);
    this.#elsewhere = [];
  }
}
