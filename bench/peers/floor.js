// The least that budan's design can cost: its HTTP server and client, its threads and its rows, with nothing decided.
// It has no validation, look-up, lock, lease, limit or log, so it keeps none of the promises.
import { migrate } from '../../dist/src/adapters/store/migrations/migrate.js';
import { orderTable } from '../../dist/src/adapters/store/orders/order-rows.js';
import { insertOrders } from '../../dist/src/adapters/store/orders/order-store.js';
import { saveRecords } from '../../dist/src/adapters/store/records/record-rows.js';
import { Database } from '../../dist/src/adapters/store/sql/database.js';
import { SharedCommits } from '../../dist/src/adapters/store/sql/shared-commits.js';
import { dialectFor } from '../../dist/src/adapters/store/store.js';
import { BatchingPool } from '../../dist/src/engine/pool/batching-pool.js';
import { newId, secureRandom } from '../../dist/src/lib/ids.js';
import { systemClock } from '../../dist/src/lib/time/clock.js';
import { sampleChanges } from '../filling.js';
import { store, takeOrders, worldUrl } from './service.js';

const database = new Database(await dialectFor(store, systemClock), systemClock);
await migrate(database);
const commits = new SharedCommits(database, { writes: 256, arrivalsBesideWork: 64 });
const pool = new BatchingPool({
  piscina: {
    filename: new URL('floor-worker.js', import.meta.url).href,
    maxThreads: 1,
    concurrentTasksPerWorker: 100_000,
    atomics: 'disabled',
  },
  maxBatches: 1,
});
const [charging, charged, notified] = sampleChanges();
let taskNumber = 0;

async function insert(session, changes, { now }) {
  insertOrders(session, changes, now);
  return changes;
}

async function update(session, changes, { now }) {
  // As if they had been read under their locks, or they would be inserted.
  for (const { record } of changes) session.takenIds.add(record.id);
  orderTable.save(session, changes, now);
  saveRecords(session, orderTable.kind, changes, now);
  return changes;
}

function call(path, body) {
  return pool.run({
    taskNumber: ++taskNumber,
    leaseEndsAt: systemClock.monotonic() + 30_000,
    url: worldUrl + path,
    body,
  });
}

await takeOrders(async (order) => {
  const id = newId(Date.now(), secureRandom);
  const like = (sample) => ({
    ...sample,
    subject: { ...sample.subject, id, outOrderId: order.outOrderId, account: order.account },
    record: { ...sample.record, id },
  });
  await commits.submit(insert, like(charging));
  void call('/charges', order)
    .then(() => commits.submit(update, like(charged)))
    .then(() => call('/callback', { data: order }))
    .then(() => commits.submit(update, like(notified)));
});
