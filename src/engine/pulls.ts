import type { Interruption } from './records/lifecycle.js';
import type { PullQueue } from './records/queue.js';
import { isClaimed, type Change, type Entry } from './records/record.js';
import type { DueRecords } from './records/record-store.js';
import type { Runner } from './runner.js';
import type { Transitions } from './transitions.js';

/** Names one claim to whoever pulled it. */
export interface Receipt {
  destination: string;
  id: string;
  token: string;
}

/** Claims for a caller who makes the calls elsewhere, and comes back with the outcomes. */
export class Pulls<Subject, Task, Outcome> {
  constructor(private readonly runner: Runner<Subject, Task, Outcome>) {}

  /** `leaseEndsAt` is by the database's wall clock. `isWanted` is asked under the lock. */
  async claim(
    due: DueRecords & { queues: readonly PullQueue[] },
    isWanted: () => boolean,
  ): Promise<{ claims: Entry<Subject>[]; leaseEndsAt: number }> {
    let leaseEndsAt = 0;
    const changes = await this.runner.revise(
      { by: 'due', ...due },
      (entries, transitions) => {
        ({ leaseEndsAt } = transitions);
        return isWanted() ? entries.flatMap((entry) => transitions.resume(entry) ?? []) : [];
      },
      { pulls: due.queues },
    );
    return { claims: changes.filter(({ record }) => record.token !== null), leaseEndsAt };
  }

  /** False if the claim has ended. */
  async settle(receipt: Receipt, outcome: Outcome | Interruption): Promise<boolean> {
    return (
      (await this.withClaim(receipt, (entry, transitions) => transitions.settle(entry, outcome))) !==
      undefined
    );
  }

  /** Resolves to the new end of the lease, or to undefined if the claim has ended. */
  renew(receipt: Receipt): Promise<number | undefined> {
    return this.withClaim(receipt, (entry, transitions) => transitions.renew(entry));
  }

  private async withClaim(
    { destination, id, token }: Receipt,
    change: (entry: Entry<Subject>, transitions: Transitions<Subject, Task, Outcome>) => Change<Subject>,
  ): Promise<number | undefined> {
    let leaseEndsAt = 0;
    const changes = await this.runner.revise({ by: 'id', ids: [id] }, (entries, transitions) => {
      ({ leaseEndsAt } = transitions);
      return entries
        .filter(({ record }) => record.destination === destination && record.token === token)
        .filter(({ record }) => isClaimed(record, transitions.context.steadyNow))
        .map((entry) => change(entry, transitions));
    });
    return changes.length > 0 ? leaseEndsAt : undefined;
  }
}
