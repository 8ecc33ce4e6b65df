import { expect, test } from '@jest/globals';
import { newOrder } from '#src/domain/orders/admission.js';
import { keepListedResult } from '#src/domain/orders/interventions.js';
import { OrderLifecycle } from '#src/domain/orders/lifecycle.js';
import { secureRandom } from '#src/lib/ids.js';
import { Transitions } from '#src/engine/transitions.js';
import { Database } from '#src/adapters/store/sql/database.js';
import { dialectFor, Store } from '#src/adapters/store/store.js';
import { systemClock } from '#src/lib/time/clock.js';
import { afterTest } from '../support/cleanup.ts';
import { offlineRules } from '../support/configs.ts';
import { describeEachDatabase, describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { query } from '../support/mysql-server.js';
import { times } from '../support/waiting.ts';

const rules = offlineRules({ products: { vip: { suppliers: ['a'] } } });
const lifecycle = new OrderLifecycle(() => rules);

function transitionsAt(time, { claims = true, leaseMs = 30_000 } = {}) {
  const slots = {
    leaseMs,
    holds: () => false,
    reserve: () => (claims ? {} : undefined),
    accept: () => undefined,
  };
  return new Transitions(
    lifecycle,
    { ...time, random: secureRandom, isAvailable: () => true, isLockedOut: () => false },
    slots,
  );
}

async function open(url) {
  const store = await Store.open(url, systemClock);
  afterTest(() => store.close());
  return store;
}

async function openCountingTrips(url, changes = {}) {
  await open(url);
  const dialect = await dialectFor(url, systemClock);
  const trips = [];
  const connect = async (purpose) => {
    const connection = await dialect.connect(purpose);
    return { ...connection, run: (statements) => (trips.push(statements), connection.run(statements)) };
  };
  afterTest(() => dialect.close());
  return { store: new Store(new Database({ ...dialect, connect, ...changes }, systemClock)), trips };
}

async function runSql(url, statement) {
  const database = new Database(await dialectFor(url, systemClock), systemClock);
  return database.transact((session) => session.execute(statement)).finally(() => database.dialect.close());
}

function admit(store, outOrderId, { fields = {}, onQueued = () => undefined, ...stepping } = {}) {
  const arrival = {
    platform: 'shop',
    outOrderId,
    productCode: 'vip',
    account: 'a',
    quantity: 1,
    traceId: 't',
  };
  return store.orders.admit(arrival, onQueued, (time) => {
    const transitions = transitionsAt(time, stepping);
    const order = { ...newOrder(arrival, rules, transitions.context), ...fields };
    return transitions.start({ id: order.id, subject: order });
  });
}

function claimDue(store, queue, limit = 10) {
  const selector = { by: 'due', destination: 'supplier:a', queues: [queue], limit };
  return store.orderRecords.revise(selector, (entries, time) =>
    entries.map((entry) => transitionsAt(time).resume(entry)),
  );
}

function settle(store, { record, subject }, outcome) {
  return store.orderRecords.settle(
    { record, subject },
    {
      held: (current, time) => transitionsAt(time).settle(current, outcome),
      superseded: () => [],
    },
  );
}

describeEachDatabase('the store', (newDatabase) => {
  test('gives back an order exactly as it was stored', async () => {
    const store = await open(await newDatabase());
    const account = `🙃 会员 '"\\ ?; drop table budan_orders; --`;
    const { created } = await admit(store, '🙃'.repeat(64), { fields: { account, priceFen: 10 ** 14 } });
    const [stored] = await store.orderSearch.list({ accounts: [account] }, 1);
    expect([stored.order, stored.record]).toEqual([created.subject, created.record]);
  });

  test('tells order numbers apart byte for byte', async () => {
    const store = await open(await newDatabase());
    const numbers = [
      'Ab1',
      'ab1',
      'ab1 ',
      'áb1',
      '01',
      '1',
      '9007199254740992',
      '9007199254740993',
      '🙃',
      '🙂',
    ];
    for (const number of numbers) expect((await admit(store, number)).created).toBeDefined();
    for (const number of numbers) {
      expect(await store.orderSearch.list({ outOrderIds: [number] }, 10)).toMatchObject([
        { order: { outOrderId: number } },
      ]);
    }
  });

  test('stores the same order once when two nodes each get it 25 times at once', async () => {
    const url = await newDatabase();
    const stores = [await open(url), await open(url)];
    const results = await Promise.all(times(50, (index) => admit(stores[index % 2], 'N1')));
    expect(results.filter(({ created }) => created)).toHaveLength(1);
    expect(new Set(results.map(({ held, created }) => (held ?? created.subject).id)).size).toBe(1);
  });

  test('has writes that arrive together share one commit', async () => {
    const store = await open(await newDatabase());
    const results = await Promise.all(times(200, (index) => admit(store, `N${index}`)));
    expect(new Set(results.map(({ created }) => created.subject.receivedAt)).size).toBe(1);
  });

  test('records an outcome ahead of a flood of arrivals', async () => {
    // A second commit at once, begun later, could still end first.
    const { store } = await openCountingTrips(await newDatabase(), { commitsAtOnce: 1 });
    const { created } = await admit(store, 'first');
    let admitted = 0;
    const flood = times(1000, (index) => admit(store, `N${index}`).then(() => admitted++));
    await settle(store, created, { status: 'charged' });
    expect(admitted).toBeLessThanOrEqual(64);
    await Promise.all(flood);
  });

  test('lets one bad row of a shared commit harm no other', async () => {
    const store = await open(await newDatabase());
    const results = await Promise.allSettled(
      times(5, (index) => admit(store, `N${index}`, { fields: index === 2 ? { account: null } : {} })),
    );
    expect(results.map(({ status }) => status)).toEqual([
      'fulfilled',
      'fulfilled',
      'rejected',
      'fulfilled',
      'fulfilled',
    ]);
    expect(await store.orderSearch.countRecords({})).toBe(4);
  });

  test('does not store an order that was withdrawn before its commit began', async () => {
    const store = await open(await newDatabase());
    await expect(admit(store, 'N1', { onQueued: (withdraw) => withdraw() })).rejects.toThrow('unavailable');
    expect((await admit(store, 'N1')).created).toBeDefined();
  });

  test('A claims, its lease ends, B claims: A’s report of a failure changes nothing', async () => {
    const store = await open(await newDatabase());
    const { created: claimOfA } = await admit(store, 'N1', { leaseMs: 0 });
    const [claimOfB] = await claimDue(store, 'retry');

    expect(await settle(store, claimOfA, { status: 'declined', reason: 'final' })).toEqual([]);
    expect(await store.orderSearch.list({}, 1)).toMatchObject([
      { order: { status: 'CHARGING' }, record: claimOfB.record },
    ]);
    expect(await settle(store, claimOfB, { status: 'charged' })).toMatchObject([
      { subject: { status: 'CHARGED' } },
    ]);
  });

  test('takes one claim’s outcome once, even twice in one commit', async () => {
    const store = await open(await newDatabase());
    const { created } = await admit(store, 'N1');
    const results = await Promise.all([
      settle(store, created, { status: 'charged' }),
      settle(store, created, { status: 'not-sent' }),
    ]);
    expect(results).toMatchObject([[{ subject: { status: 'CHARGED' } }], []]);
  });

  test('takes in an order, and stores an outcome, in one trip each', async () => {
    const { store, trips } = await openCountingTrips(await newDatabase());
    const counts = [];
    // A slow moment makes the store read again, so the best of a few counts.
    for (let index = 0; index < 20; index++) {
      trips.length = 0;
      await settle(store, (await admit(store, `N${index}`)).created, { status: 'charged' });
      counts.push(trips.length);
    }
    expect(Math.min(...counts)).toBe(2);
  });

  test('finds a repeat among new orders that it did not look up first', async () => {
    const store = await open(await newDatabase());
    const { created: first } = await admit(store, 'N1');
    const results = await Promise.all(['N2', 'N1', 'N3'].map((number) => admit(store, number)));
    expect(results.map(({ held }) => held?.id)).toEqual([undefined, first.subject.id, undefined]);
    expect(await store.orderSearch.countRecords({})).toBe(3);
  });

  test('takes no outcome for a claim whose version another claim has too, as after a restore', async () => {
    const url = await newDatabase();
    const store = await open(url);
    const { created } = await admit(store, 'N1');
    await runSql(url, "update budan_retry_records set token = 'ANOTHER'");
    await admit(store, 'N2');
    expect(await settle(store, created, { status: 'declined', reason: 'final' })).toEqual([]);
  });

  test('sees a stop that another process stored a moment ago', async () => {
    const url = await newDatabase();
    const [store, other] = [await open(url), await open(url)];
    await admit(store, 'N1');
    await other.database.write(({ sql }) =>
      sql.updateTable('budan_database').set({ stop: '{"cause":"behind"}' }),
    );
    const selector = { by: 'id', ids: ['none'] };
    let isHalted;
    await store.orderRecords.revise(selector, (_, { trust }) => (({ isHalted } = trust), []));
    expect(isHalted).toBe(true);
  });

  test('keeps what an import added while the call was in flight, so a decline leads to no second charge', async () => {
    const store = await open(await newDatabase());
    const { created } = await admit(store, 'N1');
    await store.orderRecords.revise({ by: 'id', ids: [created.record.id] }, ([entry], time) => [
      transitionsAt(time).intervene(entry, keepListedResult(entry.subject, 'succeeded', { actor: 'a' })),
    ]);
    expect(await settle(store, created, { status: 'declined', reason: 'try-another' })).toMatchObject([
      { record: { parkedReason: { code: 'listed-in-import' } } },
    ]);
  });

  test('keeps a late answer in the history, unless that very answer is there already', async () => {
    const store = await open(await newDatabase());
    const { created } = await admit(store, 'N1');
    await settle(store, created, { status: 'pending', durationMs: 7 });
    for (const answer of ['pending', 'charged', 'charged']) {
      await store.orderRecords.settle(created, {
        superseded: () => [{ event: 'send', answer, durationMs: 7 }],
      });
    }
    expect(await store.history.of(created.record.id)).toMatchObject([
      { answer: 'pending' },
      { answer: 'charged', isLate: true },
    ]);
  });

  test('hands out nothing that is claimed or not yet due', async () => {
    const store = await open(await newDatabase());
    await admit(store, 'claimed');
    await settle(store, (await admit(store, 'waiting')).created, { status: 'pending' });
    expect(await claimDue(store, 'retry')).toEqual([]);
    expect((await store.orderRecords.dueQueues(['new', 'next', 'retry'])).due).toEqual([]);
  });

  test('deletes the record in the commit that finishes the order, and keeps the history', async () => {
    const store = await open(await newDatabase());
    const [charged] = await settle(store, (await admit(store, 'N1')).created, { status: 'charged' });
    await settle(store, charged, { status: 'delivered' });
    expect(await store.orderSearch.list({}, 1)).toMatchObject([
      { order: { status: 'CHARGED_NOTIFIED' }, record: undefined },
    ]);
    expect(await store.history.of(charged.record.id)).toMatchObject([
      { event: 'send' },
      { event: 'callback' },
    ]);
  });

  test('under heavy intake and three claimers on a nearly empty table, claims each order once and raises no error', async () => {
    const url = await newDatabase();
    const stores = [await open(url), await open(url), await open(url)];
    const claimed = [];
    const intake = times(12, async (sender) => {
      for (let index = 0; index < 50; index++)
        await admit(stores[sender % 3], `N${sender % 6}-${index}`, { claims: false });
    });
    const giveUpAt = Date.now() + 40_000;
    const claimers = stores.map(async (store) => {
      while (claimed.length < 300 && Date.now() < giveUpAt) {
        const claims = await claimDue(store, 'new', 5);
        claimed.push(...claims.map(({ record }) => record.id));
        await Promise.all(
          claims.map(async (claim) =>
            settle(store, (await settle(store, claim, { status: 'charged' }))[0], { status: 'delivered' }),
          ),
        );
      }
    });
    await Promise.all([...intake, ...claimers]);
    expect([claimed.length, new Set(claimed).size]).toEqual([300, 300]);
    expect(await stores[0].orderRecords.destinations()).toEqual([]);
  });

  test('dates a doubt no later than its recovery, though a forgotten clock step dated the stop hours ahead', async () => {
    const url = await newDatabase();
    const store = await open(url);
    const stop = JSON.stringify({ cause: 'behind', at: Date.now() + 3 * 3_600_000 });
    await runSql(url, `update budan_database set stop = '${stop}'`);
    await store.stops.recover({ actor: 'a', note: 'restored' }, { dryRun: false });
    const [{ doubt_since: since }] = await runSql(url, 'select doubt_since from budan_database');
    expect(Math.abs(since - Date.now())).toBeLessThan(60_000);
  });

  test('is migrated once by four nodes that start together', async () => {
    const url = await newDatabase();
    await Promise.all(times(4, () => open(url)));
    expect(await runSql(url, 'select version from budan_schema')).toEqual([{ version: 1 }, { version: 2 }]);
  });

  test('refuses a database from a newer release', async () => {
    const url = await newDatabase();
    await open(url);
    await runSql(url, 'insert into budan_schema values (3)');
    await expect(open(url)).rejects.toThrow('newer release');
  });
});

describeMysql('the store, where MySQL differs,', () => {
  test('does not hang with a pool of 2 connections and 50 orders at once', async () => {
    const store = await open(`${await newMysqlDatabase()}?connectionLimit=2`);
    const found = await Promise.all(
      times(50, (index) => admit(store, `N${index}`).then(() => store.orders.find('shop', `N${index}`))),
    );
    expect(found.filter(Boolean)).toHaveLength(50);
  });

  test('finishes a migration that was interrupted between two definitions', async () => {
    const url = await newMysqlDatabase();
    await open(url);
    for (const statement of ['delete from budan_schema', 'drop table budan_history'])
      await query(url, statement);
    expect(await (await open(url)).history.of('none')).toEqual([]);
  });

  test('takes due times from the database’s clock, however wrong the node’s is', async () => {
    const store = await Store.open(await newMysqlDatabase(), { ...systemClock, now: () => 0 });
    afterTest(() => store.close());
    const { created } = await admit(store, 'N1', { claims: false });
    expect(Math.abs(created.record.dueAt - Date.now())).toBeLessThan(60_000);
  });
});
