const CELLS = 65_536;
const LAST_TASK_NUMBER = 2 ** 31 - 1;

/**
 * Settles, in memory shared between threads, whether a task was started. When a thread dies, the tasks
 * that it had not reached are then known to have sent nothing, and need not be treated as in doubt.
 */
export class StartFlags {
  private readonly cells: Int32Array;
  private issued = 0;

  constructor(readonly buffer = new SharedArrayBuffer(CELLS * Int32Array.BYTES_PER_ELEMENT)) {
    this.cells = new Int32Array(buffer);
  }

  issue(): number {
    this.issued = (this.issued % LAST_TASK_NUMBER) + 1;
    Atomics.store(this.cells, this.issued % CELLS, this.issued);
    return this.issued;
  }

  /** True for one caller only: the worker that starts the task, or the pool that takes it back. */
  take(taskNumber: number): boolean {
    return Atomics.compareExchange(this.cells, taskNumber % CELLS, taskNumber, 0) === taskNumber;
  }
}
