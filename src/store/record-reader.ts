import type { SelectQueryBuilder } from 'kysely';
import { ANY_TRAY, type Lane, type Tray } from '../retry/lane.js';
import type { RetryRecord } from '../retry/record.js';
import type { Database } from './database.js';
import { toRecord } from './record-rows.js';
import type { Session } from './session.js';
import { SharedReads } from './shared-reads.js';
import type { Tables } from './tables.js';

export interface Page {
  destination: string;
  afterId: string;
  limit: number;
}

export interface TrayState {
  tray: Tray;
  dueInMs: number;
}

export interface ParkedGroup {
  reason: string;
  count: number;
}

/** Questions about the retry records of one kind of subject. None of them takes a lock. */
export class RecordReader {
  private readonly trayReads = new SharedReads<TrayState[]>();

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

  async dueLanes(lanes: readonly Lane[]): Promise<{ destination: string; lane: Lane }[]> {
    const destinations = await this.destinations();
    return this.database.read(async (session) => {
      const due = this.own(session)
        .select(['destination', 'lane'])
        .where('due_at', '<=', await this.database.steadyNowIn(session));
      const found = [];
      for (const destination of destinations) {
        for (const lane of lanes) {
          found.push(
            ...(await session.run(
              due.where('destination', '=', destination).where('lane', '=', lane).limit(1),
            )),
          );
        }
      }
      return found;
    });
  }

  /** The trays with such a name that hold records, each with how long it is until its first falls due. */
  trays(destination: string, prefix: Tray = ANY_TRAY): Promise<TrayState[]> {
    return this.trayReads.get(`${destination} ${prefix}`, () => this.readTrays(destination, prefix));
  }

  hasUnparked(destination: string): Promise<boolean> {
    return this.database.read(async (session) => {
      const unparked = this.own(session)
        .select('lane')
        .where('destination', '=', destination)
        .where('due_at', 'is not', null);
      return (await session.run(unparked.limit(1))).length > 0;
    });
  }

  idsIn(destination: string, lane: Lane, limit = Number.MAX_SAFE_INTEGER): Promise<string[]> {
    return this.database.read(async (session) => {
      const inLane = this.own(session)
        .select('id')
        .where('destination', '=', destination)
        .where('lane', '=', lane);
      return (await session.run(inLane.limit(limit))).map(({ id }) => id);
    }, 'report');
  }

  /** By destination, without the parked. Ids are ordered by time, so the least is the oldest. */
  backlogs(): Promise<{ destination: string; count: number; oldestId: string }[]> {
    return this.database.read((session) => {
      const waiting = this.own(session)
        .select(({ fn }) => ['destination', fn.countAll<number>().as('count'), fn.min('id').as('oldestId')])
        .where('due_at', 'is not', null);
      return session.run(waiting.groupBy('destination'));
    }, 'report');
  }

  parkedByReason(): Promise<ParkedGroup[]> {
    return this.database.read((session) => {
      const groups = this.own(session)
        .select(({ fn }) => ['parked_reason as reason', fn.countAll<number>().as('count')])
        .where('due_at', 'is', null)
        .groupBy('parked_reason');
      return session.run(groups.orderBy('count', 'desc').$castTo<ParkedGroup>());
    }, 'report');
  }

  expiredIds(limit: number): Promise<string[]> {
    return this.database.read(async (session) => {
      const expired = this.own(session)
        .select('id')
        .where('expires_at', '<=', await this.database.steadyNowIn(session));
      return (await session.run(expired.orderBy('expires_at').limit(limit))).map(({ id }) => id);
    });
  }

  page({ destination, afterId, limit }: Page): Promise<RetryRecord[]> {
    return this.database.read(async (session) => {
      const rest = this.own(session)
        .selectAll()
        .where('destination', '=', destination)
        .where('id', '>', afterId);
      return (await session.run(rest.orderBy('id').limit(limit))).map(toRecord);
    });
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

  private async readTrays(destination: string, prefix: Tray): Promise<TrayState[]> {
    const found: { tray: Tray; dueAt: number }[] = [];
    for (;;) {
      // A read for each hop, so that an app with many topics does not keep the connection from others.
      const [row] = await this.database.read((session) => {
        const rest = this.own(session)
          .select(['lane', 'due_at'])
          .where('destination', '=', destination)
          .where('lane', '>', found.at(-1)?.tray ?? prefix);
        return session.run(rest.orderBy('lane').orderBy('due_at').limit(1));
      });
      if (!row?.lane.startsWith(prefix)) break;
      found.push({ tray: row.lane as Tray, dueAt: row.due_at ?? Infinity });
    }
    const now = found.length > 0 ? await this.steadyNow() : 0;
    return found.map(({ tray, dueAt }) => ({ tray, dueInMs: dueAt - now }));
  }

  private own(session: Session): SelectQueryBuilder<Tables, 'budan_retry_records', object> {
    return session.sql.selectFrom('budan_retry_records').where('kind', '=', this.kind);
  }
}
