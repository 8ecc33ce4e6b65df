/** One machine's witnesses. It outlives the machine's processes. */
export class SimulatedFolder {
  isWritable = true;
  #files = new Map();

  read() {
    return [...this.#files.values()];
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
  }
}
