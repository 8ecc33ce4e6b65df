import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import PgBoss from 'pg-boss';
import { callBack, charge, concurrency, store, takeOrders } from './service.js';

const LOOPS = 2;
const IDLE_MS = 20;

const boss = await new PgBoss({ connectionString: store }).start();
await boss.createQueue('orders');

// Its own workers poll at most twice a second, so batches are fetched by hand, and stored with one statement each.
async function work() {
  for (;;) {
    const jobs = await boss.fetch('orders', { batchSize: concurrency / LOOPS });
    if (jobs.length === 0) {
      await sleep(IDLE_MS);
      continue;
    }
    const ids = jobs.map(({ id }) => id);
    const results = await Promise.all(jobs.map(({ data }) => charge(data)));
    await boss
      .getDb()
      .executeSql('insert into results select * from unnest($1::uuid[], $2::jsonb[])', [ids, results]);
    await Promise.all(jobs.map(({ data }, index) => callBack(data, results[index])));
    await boss.complete('orders', ids);
  }
}

if (concurrency > 0) {
  await boss.getDb().executeSql('create table results (id uuid primary key, result jsonb)');
  for (let loop = 0; loop < LOOPS; loop++) void work();
}
await takeOrders((order) => boss.send('orders', order, { id: hash('md5', order.outOrderId) }));
