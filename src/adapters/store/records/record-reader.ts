import type { SelectQueryBuilder } from 'kysely';
import type { Queue, QueueAddress } from '../../../engine/records/queue.js';
import type { RetryRecord } from '../../../engine/records/record.js';
import type { DueQueues, Page, QueueState } from '../../../engine/records/record-store.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import { allEnded } from '../sql/shared-commits.js';
import { SharedReads } from '../sql/shared-reads.js';
import type { RecordRow, Tables } from '../sql/tables.js';
import { readPage } from './record-rows.js';

const FIRST_DUE_AFTER = `select due_at from budan_retry_records
  where kind = ? and destination = ? and lane = ? and due_at > ? order by due_at limit 1`;

/** Questions about the retry records of one kind of subject. None of them takes a lock. */
export class RecordReader {
  private readonly queueReads = new SharedReads<QueueState[]>();

  constructor(
    protected readonly database: Database,
    private readonly kind: string,
  ) {}

  steadyNow(): Promise<number> {
    return this.database.read((session) => this.database.steadyNowIn(session));
  }

  /** Every destination that has records. Hops along the index, so a long backlog costs no more. */
  destinations(): Promise<string[]> {
    return this.database.read(async (session) => {
      const found: string[] = [];
      for (;;) {
        const after = this.own(session)
          .select('destination')
          .where('destination', '>', found.at(-1) ?? '');
        const [row] = await session.run(after.orderBy('destination').limit(1));
        if (!row) return found;
        found.push(row.destination);
      }
    });
  }

  async dueQueues(among: readonly Queue[]): Promise<DueQueues> {
    const addresses = (await this.destinations()).flatMap((destination) =>
      among.map((queue) => ({ destination, queue })),
    );
    return this.database.read(async (session) => {
      const steadyNow = await this.database.steadyNowIn(session);
      const firstAfter = async ({ destination, queue }: QueueAddress, time: number): Promise<number> => {
        const [row] = await session.execute(FIRST_DUE_AFTER, [this.kind, destination, queue, time]);
        return (row as { due_at: number } | undefined)?.due_at ?? Infinity;
      };
      const [firsts = [], nexts = []] = await allEnded(
        [-1, steadyNow].map((time) => allEnded(addresses.map((address) => firstAfter(address, time)))),
      );
      const due = addresses.filter((_, place) => (firsts[place] ?? Infinity) <= steadyNow);
      return { steadyNow, due, nextDueAt: Math.min(...nexts) };
    });
  }

  queues(destination: string, prefix = ''): Promise<QueueState[]> {
    return this.queueReads.get(`${destination} ${prefix}`, () => this.readQueues(destination, prefix));
  }

  /** By destination, without the parked. Ids are ordered by time, so the least is the oldest. */
  backlogs(): Promise<{ destination: string; count: number; oldestId: string }[]> {
    return this.database.select(
      (_, session) =>
        this.own(session)
          .select(({ fn }) => ['destination', fn.countAll<number>().as('count'), fn.min('id').as('oldestId')])
          .where('due_at', 'is not', null)
          .groupBy('destination'),
      'report',
    );
  }

  expiredIds(limit: number): Promise<string[]> {
    return this.database.read(async (session) => {
      const expired = this.own(session)
        .select('id')
        .where('expires_at', '<=', await this.database.steadyNowIn(session));
      return (await session.run(expired.orderBy('expires_at').limit(limit))).map(({ id }) => id);
    });
  }

  page(page: Page): Promise<RetryRecord[]> {
    return this.database.read((session) => readPage(session, this.own(session), page));
  }

  /** Whether this many records or more wait unstarted at the destination. */
  hasNewRecords(destination: string, count: number): Promise<boolean> {
    return this.database.read(async (session) => {
      const waiting = this.own(session)
        .select('lane')
        .where('destination', '=', destination)
        .where('lane', '=', 'new');
      return (await session.run(waiting.limit(1).offset(count - 1))).length > 0;
    });
  }

  private async readQueues(destination: string, prefix: string): Promise<QueueState[]> {
    const found: { queue: Queue; dueAt: number | null }[] = [];
    for (;;) {
      // A read for each hop, so that an app with many topics does not keep the connection from others.
      const [row] = await this.database.select((_, session) => {
        const rest = this.own(session)
          .select(['lane as queue', 'due_at as dueAt'])
          .where('destination', '=', destination);
        return rest
          .where('lane', '>', found.at(-1)?.queue ?? (prefix as Queue))
          .orderBy('lane')
          .orderBy('due_at')
          .limit(1);
      });
      if (!row?.queue.startsWith(prefix)) break;
      found.push(row);
    }
    const now = found.length > 0 ? await this.steadyNow() : 0;
    return found.map(({ queue, dueAt }) => ({ queue, dueInMs: (dueAt ?? Infinity) - now }));
  }

  private own(session: Session): SelectQueryBuilder<Tables & { r: RecordRow }, 'r', object> {
    return session.sql.selectFrom('budan_retry_records as r').where('kind', '=', this.kind);
  }
}
