import Sqlite from 'better-sqlite3';
import pLimit from 'p-limit';
import { Database } from '#src/store/database.js';
import { migrate } from '#src/store/migrations.js';
import { SQLITE_LANGUAGE } from '#src/store/sqlite.js';
import { SqliteStatements } from '#src/store/sqlite-statements.js';
import { Store } from '#src/store/store.js';
import { systemClock } from '#src/time/clock.js';

// One real database in memory serves every run, since preparing statements costs more than running them.
const sqlite = new Sqlite(':memory:');
const statements = new SqliteStatements(sqlite);
const execute = (sql) => statements.run([{ sql }])[0];

const faultless = { run: async (batch) => statements.run(batch), release() {}, destroy() {} };
await migrate(
  new Database({ ...SQLITE_LANGUAGE, connect: async () => faultless, now: async () => 0 }, systemClock),
);
const tables = execute("select name from sqlite_master where type = 'table'").map(({ name }) => name);
const dump = () => tables.map((table) => [table, execute(`select * from ${table}`)]);
const EMPTY = dump();

const failure = (code) => Object.assign(new Error(`simulated ${code}`), { code });
const isRead = ({ sql }) => /^\s*(select|begin)/.test(sql);

function load(copy) {
  for (const [table, rows] of copy) {
    execute(`delete from ${table}`);
    if (rows.length > 0) statements.run([SQLITE_LANGUAGE.insert(table, rows)]);
  }
}

/**
 * Only the orders that the copy has go back in time. The later ones stay, as if imported, since nothing can stop
 * a repeat of an order that nobody knows. Messages stay too: all that a restore does to them is to repeat them.
 */
function withLaterRows(copy) {
  const restored = new Set(new Map(copy).get('budan_orders').map(({ id }) => id));
  const goesBack = (row) => restored.has(row.subject_id ?? row.id);
  const asImported = (row) => ({
    ...row,
    progress: JSON.stringify({ ...JSON.parse(row.progress), epoch: 0 }),
    epoch: 0,
  });
  return copy.map(([table, rows]) => {
    const present = execute(`select * from ${table}`);
    if (/message|sending/.test(table)) return [table, present];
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

/** The database that all nodes share, as each reaches it over a bad network. */
export class SimulatedDatabase {
  #timeline;
  #faultRate;
  #takesNoReadLocks;
  #turns = pLimit(1);
  #downUntil = 0;
  #unfitUntil = 0;
  #skewMs = 0;
  #server = 0;
  /** Connections from before a restore are cut. */
  #restores = 0;

  /** If it `takesNoReadLocks`, as on TiDB, transactions overlap until their first write. */
  constructor(timeline, { faultRate, takesNoReadLocks }) {
    this.#timeline = timeline;
    this.#faultRate = faultRate;
    this.#takesNoReadLocks = takesNoReadLocks;
    load(EMPTY);
  }

  goDown(durationMs) {
    this.#downUntil = this.#timeline.now + durationMs;
  }

  becomeUnfit(durationMs) {
    this.#unfitUntil = this.#timeline.now + durationMs;
  }

  stepClock(stepMs) {
    this.#skewMs += stepMs;
  }

  /** Whether the stored offset has taken up every step of the clock. */
  isClockSteady() {
    return this.#turns(() => {
      const [{ clock_offset: offsetMs }] = execute('select clock_offset from budan_database');
      return Math.abs(offsetMs + this.#skewMs) < 60_000;
    });
  }

  dump() {
    return this.#turns(dump);
  }

  /** A replica is another server. A dump is loaded into the same one. */
  restore(copy, { isReplica }, onRestored) {
    return this.#turns(() => {
      load(withLaterRows(copy));
      this.#restores++;
      if (isReplica) this.#server++;
      onRestored();
    });
  }

  storeFor(clock) {
    const server = () => this.#server;
    const dialect = {
      ...SQLITE_LANGUAGE,
      get stateQuery() {
        return { sql: 'select *, ? as server from budan_database', parameters: [server()] };
      },
      // As MySQL does: another transaction stored the same order first.
      classify: (error) =>
        /^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY)/.test(error.code) && this.#takesNoReadLocks
          ? 'contention'
          : SQLITE_LANGUAGE.classify(error),
      connect: (purpose) => this.#connect(clock, purpose),
      now: (session) => session.caughtUp().then(() => this.#timeline.now + this.#skewMs),
      unfitness: async () => (this.#timeline.now < this.#unfitUntil ? 'it does not flush' : undefined),
    };
    return new Store(new Database(dialect, clock));
  }

  #fails(weight = 1) {
    return this.#timeline.fault(this.#faultRate * weight);
  }

  #latency(clock) {
    return clock.sleep(this.#timeline.between(0, this.#fails() ? 2500 : 10));
  }

  #takeTurn() {
    return new Promise((begin) => this.#turns(() => new Promise((end) => begin(end))));
  }

  async #connect(clock, purpose) {
    await this.#latency(clock);
    if (this.#timeline.now < this.#downUntil) throw failure('SQLITE_CANTOPEN');
    const overlaps = this.#takesNoReadLocks && purpose === 'write';
    let endTurn = overlaps ? undefined : await this.#takeTurn();
    const restores = this.#restores;
    const close = () => {
      if (endTurn && sqlite.inTransaction) execute('rollback');
      endTurn?.();
      endTurn = undefined;
    };

    const commit = async () => {
      const isLost = this.#fails(0.5);
      if (!isLost) execute('commit');
      close();
      await this.#latency(clock);
      if (isLost || this.#fails() || restores !== this.#restores) throw failure('SQLITE_IOERR');
    };
    const runInTurn = async (batch) => {
      if (restores !== this.#restores) throw failure('SQLITE_IOERR');
      const results = [];
      for (const statement of batch) {
        if (statement.sql === 'commit') return commit().then(() => [...results, []]);
        if (this.#fails(0.05)) throw failure(this.#timeline.pick(['SQLITE_BUSY', 'SQLITE_IOERR']));
        const isEmptyBegin = overlaps && statement.sql.startsWith('begin');
        results.push(...(isEmptyBegin ? [[]] : statements.run([statement])));
      }
      return results;
    };
    const run = async (batch) => {
      if (endTurn) return runInTurn(batch);
      if (batch[0].sql === 'rollback') return [[]];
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
