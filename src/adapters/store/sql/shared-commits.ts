import { DatabaseUnavailableError, ObstacleError } from '../../../engine/records/database-errors.js';
import type { TransactionTime } from '../../../engine/records/record-store.js';
import type { Database } from './database.js';
import type { Session } from './session.js';

/** Each may have cost a time-out, and after this many it is not one write's fault. */
const MAX_SINGLE_FAILURES = 3;

/** Carries out many writes of one sort with a few statements. Gives one result for each, in order. */
export type BulkOperation<Input, Result> = (
  session: Session,
  inputs: Input[],
  time: TransactionTime,
) => Promise<Result[]>;

/** Is given a way to withdraw a write, which has no effect once its transaction has begun. */
export type OnQueued = (withdraw: () => void) => void;

export interface CommitSize {
  writes: number;
  /** Work under way takes a commit for each step, so a flood of arrivals must not make commits long. */
  arrivalsBesideWork: number;
}

interface Write {
  operation: BulkOperation<never, unknown>;
  input: unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Lets writes that arrive together share one transaction, and so one flush to disk. */
export class SharedCommits {
  private readonly underWay: Write[] = [];
  private readonly arrivals: Write[] = [];
  private committers = 0;

  constructor(
    private readonly database: Database,
    private readonly size: CommitSize,
    private readonly transactor: Pick<Database, 'transact'> = database,
  ) {}

  /** Resolves once the write is on disk. With `onQueued` it is new work, which may have to wait its turn. */
  submit<Input, Result>(
    operation: BulkOperation<Input, Result>,
    input: Input,
    onQueued?: OnQueued,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      const write: Write = { operation, input, resolve, reject };
      (onQueued ? this.arrivals : this.underWay).push(write);
      onQueued?.(() => {
        const place = this.arrivals.indexOf(write);
        if (place >= 0)
          this.arrivals.splice(place, 1)[0]?.reject(new DatabaseUnavailableError('it is too slow'));
      });
      if (this.committers < this.database.dialect.commitsAtOnce) void this.commitUntilEmpty();
    });
  }

  private async commitUntilEmpty(): Promise<void> {
    this.committers++;
    do {
      // One turn of the event loop gathers the writes that are about to follow.
      await this.database.clock.nextTurn();
      const batch = this.underWay.splice(0, this.size.writes);
      const room = batch.length > 0 ? this.size.arrivalsBesideWork : this.size.writes;
      await this.commit([...batch, ...this.arrivals.splice(0, room)]);
    } while (this.underWay.length + this.arrivals.length > 0);
    this.committers--;
  }

  private async commit(batch: Write[]): Promise<void> {
    if (batch.length === 0) return;
    try {
      await this.transact(batch);
    } catch (error) {
      const failsEveryWrite = error instanceof DatabaseUnavailableError && !(error instanceof ObstacleError);
      if (batch.length > 1 && !failsEveryWrite) await this.commitSingly(batch);
      else for (const write of batch) write.reject(error);
    }
  }

  /** So that the write at fault does not take the others with it. */
  private async commitSingly(batch: Write[]): Promise<void> {
    let failures = 0;
    for (const write of batch) {
      if (failures === MAX_SINGLE_FAILURES) {
        write.reject(new DatabaseUnavailableError('write after write has failed'));
        continue;
      }
      await this.transact([write]).catch((error: unknown) => {
        if (error instanceof DatabaseUnavailableError) failures++;
        write.reject(error);
      });
    }
  }

  private async transact(batch: Write[]): Promise<void> {
    const results = await this.transactor.transact(
      (session, time) => runGrouped(session, batch, time),
      'optimistic',
    );
    for (const write of batch) write.resolve(results.get(write));
  }
}

async function runGrouped(
  session: Session,
  batch: Write[],
  time: TransactionTime,
): Promise<Map<Write, unknown>> {
  const results = new Map<Write, unknown>();
  const operations = [...new Set(batch.map(({ operation }) => operation))];
  await allEnded(
    operations.map(async (operation) => {
      const writes = batch.filter((write) => write.operation === operation);
      const outputs = await operation(session, writes.map(({ input }) => input) as never[], time);
      writes.forEach((write, index) => results.set(write, outputs[index]));
    }),
  );
  return results;
}

/** Like `Promise.all`, but leaves nothing running that could use the connection after its rollback. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
