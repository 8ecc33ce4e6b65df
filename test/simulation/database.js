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
const tables = execute("select name from sqlite_master where type = 'table' and name <> 'budan_schema'");

const failure = (code) => Object.assign(new Error(`simulated ${code}`), { code });

/** The database that all nodes share, as each reaches it over a bad network. */
export class SimulatedDatabase {
  #timeline;
  #faultRate;
  #turns = pLimit(1);
  #downUntil = 0;

  constructor(timeline, faultRate) {
    this.#timeline = timeline;
    this.#faultRate = faultRate;
    for (const { name } of tables) execute(`delete from ${name}`);
  }

  goDown(durationMs) {
    this.#downUntil = this.#timeline.now + durationMs;
  }

  storeFor(clock) {
    const dialect = {
      ...SQLITE_LANGUAGE,
      connect: () => this.#connect(clock),
      now: async () => this.#timeline.now,
    };
    return new Store(new Database(dialect, clock));
  }

  #fails(weight = 1) {
    return this.#timeline.fault(this.#faultRate * weight);
  }

  #latency(clock) {
    return clock.sleep(this.#timeline.between(0, this.#fails() ? 2500 : 10));
  }

  async #connect(clock) {
    await this.#latency(clock);
    if (this.#timeline.now < this.#downUntil) throw failure('SQLITE_CANTOPEN');
    const endTurn = await new Promise((begin) => this.#turns(() => new Promise((end) => begin(end))));
    let isOpen = true;
    const close = () => {
      if (isOpen && sqlite.inTransaction) execute('rollback');
      isOpen = false;
      endTurn();
    };

    const commit = async () => {
      const isLost = this.#fails(0.5);
      if (!isLost) execute('commit');
      close();
      await this.#latency(clock);
      if (isLost || this.#fails()) throw failure('SQLITE_IOERR');
      return [];
    };
    const run = async (batch) => {
      const results = [];
      for (const statement of batch) {
        if (statement.sql === 'commit') return commit();
        if (this.#fails(0.1)) throw failure(this.#timeline.pick(['SQLITE_BUSY', 'SQLITE_IOERR']));
        results.push(...statements.run([statement]));
      }
      return results;
    };
    return { run, release: close, destroy: close };
  }
}
