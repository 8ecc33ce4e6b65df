// Orders as the lifecycle would have left them, without the calls.
import { orderRulesOf } from '#src/adapters/settings/order-rules.js';
import { migrate } from '#src/adapters/store/migrations/migrate.js';
import { insertOrders } from '#src/adapters/store/orders/order-store.js';
import { Database } from '#src/adapters/store/sql/database.js';
import { dialectFor } from '#src/adapters/store/store.js';
import { loadConfig } from '#src/app/config/load.js';
import { newOrder } from '#src/domain/orders/admission.js';
import { OrderLifecycle } from '#src/domain/orders/lifecycle.js';
import { NO_DOUBT } from '#src/engine/records/database-trust.js';
import { Transitions } from '#src/engine/transitions.js';
import { secureRandom } from '#src/lib/ids.js';
import { systemClock } from '#src/lib/time/clock.js';

const ROWS_PER_STATEMENT = 500;
const ROWS_PER_COMMIT = 50_000;
const STANDING = { epoch: 0, isHalted: false, restored: NO_DOUBT, unvouched: NO_DOUBT, absences: [] };

export const rulesOf = (config) => orderRulesOf(config, () => ({ canQuery: true }));

/** `changesOf(rules, serial)` plays each, from 1. Resolves to a sample. */
export async function storeOrders(configFile, count, changesOf) {
  const config = loadConfig(configFile);
  const rules = rulesOf(config);
  const database = new Database(await dialectFor(config.database, systemClock), systemClock);
  await migrate(database);

  const sample = [];
  for (let first = 0; first < count; first += ROWS_PER_COMMIT) {
    await database.transact(async (session, { now }) => {
      for (let serial = first; serial < Math.min(count, first + ROWS_PER_COMMIT);) {
        const length = Math.min(ROWS_PER_STATEMENT, count - serial);
        const changes = Array.from({ length }, () => lastWithAllHistory(changesOf(rules, ++serial)));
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

function lastWithAllHistory(changes) {
  return { ...changes.at(-1), history: changes.flatMap(({ history }) => history) };
}

/** Gives what each of its commits would write, for an order that has had these answers. */
export function play(rules, { incoming, answers, parkedReason }, now) {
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
    quantity: 1,
    traceId: '0'.repeat(32),
    ...incoming,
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
