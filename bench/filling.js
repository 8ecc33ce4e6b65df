import { orderRulesOf } from '../dist/src/adapters/settings/order-rules.js';
import { migrate } from '../dist/src/adapters/store/migrations/migrate.js';
import { insertOrders } from '../dist/src/adapters/store/orders/order-store.js';
import { Database } from '../dist/src/adapters/store/sql/database.js';
import { dialectFor } from '../dist/src/adapters/store/store.js';
import { loadConfig, parseConfig } from '../dist/src/app/config/load.js';
import { newOrder } from '../dist/src/domain/orders/admission.js';
import { OrderLifecycle } from '../dist/src/domain/orders/lifecycle.js';
import { NO_DOUBT } from '../dist/src/engine/records/database-trust.js';
import { Transitions } from '../dist/src/engine/transitions.js';
import { secureRandom } from '../dist/src/lib/ids.js';
import { systemClock } from '../dist/src/lib/time/clock.js';
import { budanSettings, someOrder } from './world.js';

const ROWS_PER_STATEMENT = 500;
const ROWS_PER_COMMIT = 50_000;
const AGE_MS = 3_600_000;
const STANDING = { epoch: 0, isHalted: false, restored: NO_DOUBT, unvouched: NO_DOUBT, absences: [] };

/** The answers that each order has had. Of the stuck, half have a request open and half have not started. */
const STORIES = {
  finished: () => ({
    productCode: 'vip',
    answers: [
      { status: 'charged', supplierOrderId: 'S2026030100001', costFen: 4950 },
      { status: 'delivered' },
    ],
  }),
  stuck: (serial) => ({ productCode: 'stuck', answers: serial % 2 ? [{ status: 'unknown' }] : [] }),
  parked: () => ({
    productCode: 'stuck',
    answers: [{ status: 'unknown' }],
    parkedReason: { code: 'checks-spent', supplier: 'dead' },
  }),
};

/** Stores orders as the lifecycle would have left them an hour ago, without the calls. Resolves to a sample. */
export async function fill(configFile, story, count) {
  const config = loadConfig(configFile);
  const rules = orderRulesOf(config, () => ({ canQuery: true }));
  const database = new Database(await dialectFor(config.database, systemClock), systemClock);
  await migrate(database);

  const sample = [];
  const startedAt = Date.now() - AGE_MS - count / 10;
  for (let first = 0; first < count; first += ROWS_PER_COMMIT) {
    await database.transact(async (session, { now }) => {
      for (let serial = first; serial < Math.min(count, first + ROWS_PER_COMMIT);) {
        const changes = Array.from({ length: ROWS_PER_STATEMENT }, () =>
          lastWithAllHistory(play(rules, STORIES[story], ++serial, Math.floor(startedAt + serial / 10))),
        );
        insertOrders(session, changes, now);
        // Sends what is deferred, since a whole commit's rows would not fit one MySQL packet.
        await session.execute('select 1');
        sample.push(changes[0].subject);
      }
    });
  }
  await database.dialect.close();
  return sample;
}

/** What the three commits of an order that goes well write. */
export function sampleChanges() {
  const config = parseConfig(JSON.stringify(budanSettings('http://127.0.0.1', 1)), '/', {});
  return play(
    orderRulesOf(config, () => ({ canQuery: true })),
    STORIES.finished,
    0,
    Date.now(),
  );
}

function lastWithAllHistory(changes) {
  return { ...changes.at(-1), history: changes.flatMap(({ history }) => history) };
}

function play(rules, storyOf, serial, now) {
  const { productCode, answers, parkedReason } = storyOf(serial);
  const slots = { leaseMs: 0, reserve: () => (answers.length > 0 ? {} : undefined), accept: () => undefined };
  const transitions = new Transitions(
    new OrderLifecycle(() => rules),
    {
      now,
      steadyNow: now,
      trust: STANDING,
      random: secureRandom,
      isAvailable: () => true,
      isLockedOut: () => false,
    },
    slots,
  );
  const arrival = {
    ...someOrder(`F${serial}`),
    productCode,
    platform: 'shop',
    quantity: 1,
    traceId: '0'.repeat(32),
  };
  const order = newOrder(arrival, rules, transitions.context);
  const changes = [transitions.start({ id: order.id, subject: order })];
  for (const answer of answers) changes.push(transitions.settle(changes.at(-1), answer));
  if (parkedReason) {
    const { subject } = changes.at(-1);
    const next = { action: 'park', reason: parkedReason };
    changes.push(transitions.intervene(changes.at(-1), { subject, history: [], next }));
  }
  return changes;
}
