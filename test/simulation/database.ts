import Sqlite from 'better-sqlite3';
import pLimit from 'p-limit';
import { migrate } from '#src/adapters/store/migrations/migrate.js';
import { Database } from '#src/adapters/store/sql/database.js';
import type { Connection, Dialect, Purpose, SqlStatement } from '#src/adapters/store/sql/dialect.js';
import type { Tables } from '#src/adapters/store/sql/tables.js';
import { SQLITE_LANGUAGE } from '#src/adapters/store/sqlite/dialect.js';
import { SqliteStatements } from '#src/adapters/store/sqlite/statements.js';
import { Store } from '#src/adapters/store/store.js';
import type { Order } from '#src/domain/orders/order.js';
import { errorCode } from '#src/lib/errors.js';
import { systemClock } from '#src/lib/time/clock.js';
import type { ProcessClock, Timeline } from './timeline.js';

type Row = Record<string, unknown>;
type Dump = [table: string, rows: Row[]][];

export type StoredRow = Pick<Order, 'id' | 'outOrderId' | 'status' | 'terms' | 'progress'>;

/** All orders by number, on either side of a commit that wrote to some. Its node may never learn that it landed. */
export type OrdersCommit = Record<'before' | 'after', ReadonlyMap<string, StoredRow>>;

// One real database in memory serves every run, since preparing statements costs more than running them.
const sqlite = new Sqlite(':memory:');
const statements = new SqliteStatements(sqlite);
const execute = (sql: string) => statements.run([{ sql }])[0] as Row[];

const faultless: Connection = { run: async (batch) => statements.run(batch), release() {}, destroy() {} };
const BASE = { ...SQLITE_LANGUAGE, unfitness: async () => undefined, close: async () => undefined };
await migrate(new Database({ ...BASE, connect: async () => faultless, now: async () => 0 }, systemClock));
const tables = execute("select name from sqlite_master where type = 'table'").map(({ name }) => String(name));
const dump = (): Dump => tables.map((table) => [table, execute(`select * from ${table}`)]);
const EMPTY = dump();

const failure = (code: string) => Object.assign(new Error(`simulated ${code}`), { code });
const isRead = ({ sql }: SqlStatement) => /^\s*(select|begin)/.test(sql);
const tableWrittenBy = ({ sql }: SqlStatement) => /^\s*(?:update|insert into) \W?(\w+)/.exec(sql)?.[1];

function readOrders() {
  const rows = execute('select id, out_order_id as outOrderId, status, terms, progress from budan_orders');
  const parsed = (row: Row) =>
    ({
      ...row,
      terms: JSON.parse(String(row.terms)),
      progress: JSON.parse(String(row.progress)),
    }) as StoredRow;
  return new Map(rows.map(parsed).map((row) => [row.outOrderId, row]));
}

function readCardStates() {
  return new Map(execute('select id, state from budan_stored_cards').map(({ id, state }) => [id, state]));
}

function load(copy: Dump) {
  for (const [table, rows] of copy) {
    execute(`delete from ${table}`);
    if (rows.length > 0) statements.run([SQLITE_LANGUAGE.insert(table as keyof Tables, rows as never[])]);
  }
}

/**
 * Only the orders that the copy has go back in time. The later ones stay, as if imported, since nothing can stop
 * a repeat of an order that nobody knows. Messages stay too: all that a restore does to them is to repeat them.
 */
function withLaterRows(copy: Dump): Dump {
  const restored = new Set(new Map(copy).get('budan_orders')?.map(({ id }) => id));
  const goesBack = (row: Row) => restored.has(row.subject_id ?? row.id);
  const laterRecords = execute('select id from budan_retry_records').filter((row) => !goesBack(row));
  const stillOpen = new Set(laterRecords.map(({ id }) => id));
  const asImported = (row: Row) => ({
    ...row,
    progress: JSON.stringify({ ...JSON.parse(String(row.progress)), epoch: 0 }),
    epoch: 0,
  });
  return copy.map(([table, rows]) => {
    const present = execute(`select * from ${table}`);
    if (/message|sending/.test(table)) return [table, present];
    if (table === 'budan_stored_cards') return [table, withCardsOf(stillOpen, rows, present)];
    if (!/orders|records|history/.test(table)) return [table, rows];
    const later = present
      .filter((row) => !goesBack(row))
      .map((row) => (table === 'budan_orders' ? asImported(row) : row));
    return [
      table,
      [...rows.filter(goesBack), ...later].map((row) =>
        'position' in row ? { ...row, position: null } : row,
      ),
    ];
  });
}

/** A later order that is unfinished keeps its cards. Those of a finished one are back in stock, although its buyer has them. */
function withCardsOf(orderIds: Set<unknown>, copy: Row[], present: Row[]) {
  const kept = present.filter(({ order_id }) => orderIds.has(order_id));
  return [...copy.filter((row) => !kept.some(({ id }) => id === row.id)), ...kept];
}

/** The database that all nodes share, as each reaches it over a bad network. */
export class SimulatedDatabase {
  /** As last committed, by number. */
  orders: OrdersCommit['after'] = new Map();
  /** As last committed, by id. */
  cardStates = new Map<unknown, unknown>();
  restoredAt = 0;
  readonly #onOrders: (commit: OrdersCommit) => void;
  readonly #timeline: Timeline;
  readonly #faultRate: number;
  readonly #takesNoReadLocks: boolean;
  #turns = pLimit(1);
  #downUntil = 0;
  #unfitUntil = 0;
  #skewMs = 0;
  #server = 0;
  /** Connections from before a restore are cut. */
  #restores = 0;

  /** If it `takesNoReadLocks`, as on TiDB, transactions overlap until their first write. */
  constructor(
    timeline: Timeline,
    { faultRate, takesNoReadLocks }: { faultRate: number; takesNoReadLocks: boolean },
    onOrders: (commit: OrdersCommit) => void,
  ) {
    this.#onOrders = onOrders;
    this.#timeline = timeline;
    this.#faultRate = faultRate;
    this.#takesNoReadLocks = takesNoReadLocks;
    load(EMPTY);
  }

  goDown(durationMs: number) {
    this.#downUntil = this.#timeline.now + durationMs;
  }

  becomeUnfit(durationMs: number) {
    this.#unfitUntil = this.#timeline.now + durationMs;
  }

  stepClock(stepMs: number) {
    this.#skewMs += stepMs;
  }

  /** Whether the stored offset has taken up every step of the clock. */
  isClockSteady() {
    return this.#turns(() => {
      const offsetMs = Number(execute('select clock_offset from budan_database')[0]?.clock_offset);
      return Math.abs(offsetMs + this.#skewMs) < 60_000;
    });
  }

  /** The numbers of the orders that have such a discrepancy. */
  lateSuccesses() {
    const rows = execute("select details from budan_discrepancies where kind = 'late-success'");
    return rows.map(({ details }) => String(JSON.parse(String(details)).outOrderId));
  }

  dump() {
    return this.#turns(dump);
  }

  /** A replica is another server. A dump is loaded into the same one. */
  restore(copy: Dump, { isReplica }: { isReplica: boolean }, onRestored: () => void) {
    return this.#turns(() => {
      load(withLaterRows(copy));
      this.orders = readOrders();
      this.cardStates = readCardStates();
      this.restoredAt = this.#timeline.now;
      this.#restores++;
      if (isReplica) this.#server++;
      onRestored();
    });
  }

  storeFor(clock: ProcessClock) {
    const server = () => this.#server;
    const dialect: Dialect = {
      ...BASE,
      get serverName() {
        return `'${server()}'`;
      },
      // As MySQL does: another transaction stored the same order first.
      classify: (error) =>
        /^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY)/.test(errorCode(error)) && this.#takesNoReadLocks
          ? 'contention'
          : SQLITE_LANGUAGE.classify(error),
      connect: (purpose) => this.#connect(clock, purpose),
      now: (session) => session.caughtUp().then(() => this.#timeline.now + this.#skewMs),
      unfitness: async () =>
        this.#timeline.now < this.#unfitUntil ? { code: 'verbatim', text: 'it does not flush' } : undefined,
    };
    return new Store(new Database(dialect, clock));
  }

  #fails(weight = 1) {
    return this.#timeline.fault(this.#faultRate * weight);
  }

  #latency(clock: ProcessClock) {
    return clock.sleep(this.#timeline.between(0, this.#fails() ? 2500 : 10));
  }

  #takeTurn() {
    return new Promise<() => void>((begin) => this.#turns(() => new Promise<void>((end) => begin(end))));
  }

  async #connect(clock: ProcessClock, purpose: Purpose): Promise<Connection> {
    await this.#latency(clock);
    if (this.#timeline.now < this.#downUntil) throw failure('SQLITE_CANTOPEN');
    const overlaps = this.#takesNoReadLocks && purpose === 'write';
    let endTurn = overlaps ? undefined : await this.#takeTurn();
    const restores = this.#restores;
    const written = new Set<string | undefined>();
    const close = () => {
      if (endTurn && sqlite.inTransaction) execute('rollback');
      endTurn?.();
      endTurn = undefined;
    };

    const commit = async () => {
      const isLost = this.#fails(0.5);
      if (!isLost) execute('commit');
      if (!isLost && written.has('budan_stored_cards')) this.cardStates = readCardStates();
      if (!isLost && written.has('budan_orders'))
        this.#onOrders({ before: this.orders, after: (this.orders = readOrders()) });
      close();
      await this.#latency(clock);
      if (isLost || this.#fails() || restores !== this.#restores) throw failure('SQLITE_IOERR');
    };
    const runInTurn = async (batch: SqlStatement[]): Promise<unknown[][]> => {
      if (restores !== this.#restores) throw failure('SQLITE_IOERR');
      const results: unknown[][] = [];
      for (const statement of batch) {
        if (statement.sql === 'commit') return commit().then(() => [...results, []]);
        if (this.#fails(0.05)) throw failure(this.#timeline.pick(['SQLITE_BUSY', 'SQLITE_IOERR']));
        written.add(tableWrittenBy(statement));
        const isEmptyBegin = overlaps && statement.sql.startsWith('begin');
        results.push(...(isEmptyBegin ? [[]] : statements.run([statement])));
      }
      return results;
    };
    const run = async (batch: SqlStatement[]): Promise<unknown[][]> => {
      if (endTurn) return runInTurn(batch);
      if (batch[0]?.sql === 'rollback') return [[]];
      // Others commit between what this one has read and what it writes.
      if (!batch.every(isRead))
        await clock.sleep(this.#timeline.between(0, 300) * Number(this.#timeline.chance(0.3)));
      endTurn = await this.#takeTurn();
      if (!batch.every(isRead)) return (execute('begin'), runInTurn(batch));
      return runInTurn(batch).finally(close);
    };
    return { run, release: close, destroy: close };
  }
}
