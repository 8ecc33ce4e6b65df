import { describe, expect, test } from '@jest/globals';
import { createConnection } from 'mysql2/promise';
import { afterTest } from '../support/cleanup.ts';
import { describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { query, serverBinary, ThrowawayServer } from '../support/mysql-server.js';
import { lockSqlite } from '../support/sqlite-lock.ts';
import { TcpRelay } from '../support/tcp-relay.js';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, shortLease, WITH_DOUYIN, World } from '../support/world.ts';

async function relayedDatabase() {
  const relay = await TcpRelay.to(await newMysqlDatabase());
  afterTest(() => relay.close());
  return relay;
}

/** An outage that begins with a send in flight. The answers during it come while the database is still away. */
async function rideOut(database, begin, end) {
  const world = await World.start({ ...(database && { database }), ...WITH_DOUYIN });
  const { shop, pdd } = world.platforms;
  const answering = latch();
  world.suppliers.own.script = () => answering.opened;
  await world.place(orderNumber(1));
  await eventually(() => expect(world.suppliers.own.calls).toHaveLength(1));

  await begin(world);
  answering.open();
  const { path, headers, body } = shop.submission(orderNumber(2));
  const response = await fetch(`${world.url}/platforms/shop${path}`, { method: 'POST', headers, body });
  expect([response.status, response.headers.get('retry-after')]).toEqual([503, '1']);
  expect(JSON.parse((await pdd.post(world.url, pdd.submission(orderNumber(3)))).text)).toMatchObject({
    resultCode: -1,
  });
  expect((await fetch(`${world.url}/healthz`)).status).toBe(200);

  await end(world);
  await world.place(orderNumber(2));
  await world.place(orderNumber(3), pdd);
  await world.expectCleanLedger({ succeeded: 3 });
  expect(await world.order('N1')).toMatchObject({ story: ['send charged', 'callback delivered'] });
  expect((await fetch(`${world.url}/readyz`)).status).toBe(200);
}

test('while another process holds SQLite’s write lock, platforms hear "send again" and no answer is lost', async () => {
  let other;
  await rideOut(
    undefined,
    async (world) => (other = await lockSqlite(world)),
    () => other.close(),
  );
});

test('an order that heard "send again" before its commit began is not stored behind the platform’s back', async () => {
  const world = await World.start();
  const other = await lockSqlite(world);
  expect(await world.platforms.shop.sendOnce(world.url, orderNumber(1))).toBe('send-again');
  other.close();
  await world.place(orderNumber(2));
  expect(await world.orders()).toMatchObject([{ outOrderId: 'N2' }]);
});

describeMysql('when another session locks one retry record', () => {
  test('the other orders finish, and its answer still counts although the lease has ended meanwhile', async () => {
    const world = await World.start({
      database: await newMysqlDatabase(),
      ...shortLease(3000),
      retry: { check: { maxRetries: 0 } },
    });
    const answering = latch();
    world.suppliers.own.script = () => answering.opened;
    const other = await createConnection(world.settings.database);
    afterTest(() => other.destroy());
    await Promise.all(times(10, (index) => world.place(orderNumber(index))));
    await other.query('begin');
    const { orderId } = await world.order('N0');
    await other.query('select id from budan_retry_records where id = ? for update', [orderId]);
    answering.open();

    await eventually(() => expect(world.ledger.audit()).toMatchObject({ succeeded: 9, notNotified: ['N0'] }));
    await world.until('N0', { inFlight: false });
    await other.query('commit');
    await world.until('N0', { story: ['send charged', 'callback delivered'] });
  });
});

describeMysql('on a bad network to MySQL', () => {
  test('silent connections get "send again", and recovery needs no restart', async () => {
    const relay = await relayedDatabase();
    await rideOut(
      relay.url,
      async (world) => {
        relay.setSilent(true);
        expect((await fetch(`${world.url}/readyz`)).status).toBe(503);
      },
      () => relay.setSilent(false),
    );
  });

  test('a report whose connection went silent with the others does not hold up the stop', async () => {
    const relay = await relayedDatabase();
    const world = await World.create({ database: relay.url });
    await world.store();
    const silenced = latch();
    // A start counts the open requests, and a stop waits for that.
    relay.toServer = (text) => {
      if (!text.includes('budan_orders_by_supplier')) return text;
      relay.toServer = (later) => later;
      relay.setSilent(true);
      relay.setSilent(false);
      silenced.open();
      return text;
    };
    await world.serve();
    await silenced.opened;
    await world.stop();
    expect(world.logLines.join()).toContain('could not look for work');
  }, 40_000);

  test('nothing is sent after a claim’s commit was in doubt, and the order goes on without a query', async () => {
    const relay = await relayedDatabase();
    const world = await World.start({ database: relay.url });
    relay.loseAckOf = /insert into budan_orders/;
    expect(await world.platforms.shop.sendOnce(world.url, orderNumber(1))).toBe('send-again');
    await world.place(orderNumber(1));
    await world.until('N1', { story: ['send not-started', 'send charged', 'callback delivered'] });
    expect(world.suppliers.own.calls).toHaveLength(1);
  });

  test('an outcome whose commit was in doubt is recorded once', async () => {
    const relay = await relayedDatabase();
    const world = await World.start({ database: relay.url, retry: { callback: { delay: '1s' } } });
    relay.loseAckOf = /insert into budan_history/;
    await world.place(orderNumber(1));
    await world.until('N1', { story: ['send charged', 'callback not-started', 'callback delivered'] });
  });
});

(serverBinary ? describe : describe.skip)('when the MySQL server', () => {
  async function serverOfOurOwn() {
    const server = await ThrowawayServer.create();
    afterTest(() => server.remove());
    return { server, database: await server.createDatabaseWithUser() };
  }

  test('crashes and comes back, platforms hear "send again" and nothing is lost', async () => {
    const { server, database } = await serverOfOurOwn();
    await rideOut(
      database,
      () => server.kill(),
      () => server.start(),
    );
  });

  test('turns read-only for a while, the same; and its own sql_mode does not turn text into SQL', async () => {
    const { server, database } = await serverOfOurOwn();
    await query(server.url, "set global sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'");
    await rideOut(
      database,
      () => query(server.url, 'set global read_only = 1'),
      () => query(server.url, 'set global read_only = 0'),
    );
  });
});
