// npm run chaos -- --help
import { setTimeout as sleep } from 'node:timers/promises';
import { program } from 'commander';
import { seededFaults } from '#src/sandbox/faults.js';
import { isClean } from '#src/sandbox/ledger.js';
import { Sandbox } from '#src/sandbox/sandbox.js';
import { countOption, databaseOption } from '../support/options.js';
import { BLOWS } from './blows.js';
import { auditCodes, stockUp } from './cards.js';
import { Cluster } from './cluster.js';
import { ordersOf } from './orders.js';

const SENDERS = 48;
const MAX_ROUNDS_OF_BLOWS = 3;
/** One account in 200 is bad. Failing many more would be truthful, but useless. */
const LEAST_SHARE_SUCCEEDED = 0.99;
/** Of each stock, no more may be left than is too few for an order. */
const MOST_UNSOLD = 2 * 4;
const STALLED_AFTER_MS = 120_000;

const values = program
  .addOption(countOption('--orders <count>', 'on each database', 100_000))
  .addOption(databaseOption())
  .parse()
  .opts();
for (const kind of values.database) {
  if (!(await run(kind, values.orders))) process.exitCode = 1;
}

async function run(kind, count) {
  const sandbox = await new Sandbox().start();
  const lossy = { 'drop-request': 0.003, 'drop-answer': 0.01, 'server-error': 0.003 };
  const declining = { decline: 0.01, 'bad-account': 0.005, 'fail-later': 0.01 };
  for (const party of sandbox.parties) {
    party.script = seededFaults(1, {
      charge: { ...lossy, ...declining },
      query: lossy,
      callback: { ...lossy, refuse: 0.01 },
    });
  }

  const cluster = new Cluster();
  try {
    await cluster.start(sandbox, kind);
    const orders = ordersOf(count, Object.keys(sandbox.platforms));
    const stocked = await stockUp(cluster, sandbox.ledger, orders);
    const progress = { placed: 0, at: Date.now() };
    const [struck] = await Promise.all([
      strike(cluster, BLOWS[kind], progress, count),
      place(sandbox, cluster, progress, orders),
    ]);
    const resolved = await finish(cluster, sandbox.ledger);

    const audit = sandbox.ledger.audit();
    const { acknowledged, succeeded, failed, ...findings } = audit;
    console.log(
      `${kind}: ${acknowledged} acknowledged, ${succeeded} succeeded, ${failed} failed; ${struck} blows; ${resolved} parked and resolved`,
    );
    const counts = Object.entries(findings).map(([name, found]) =>
      `${name} ${found.length} ${found.slice(0, 5).join()}`.trim(),
    );
    console.log(`${kind}: ${counts.join(', ')}, nodes that ended by themselves ${cluster.collapses}`);
    const { bought, sold, unsold, misplaced } = await auditCodes(cluster, sandbox.ledger, orders, stocked);
    console.log(
      `${kind}: ${bought} codes bought, ${sold} sold from stock, ${unsold} still in stock; misplaced ${misplaced.length} ${misplaced.slice(0, 5).join()}`.trim(),
    );
    // About half of the orders that only the stock can fill must fail.
    const fillable = orders.filter(({ product }) => product !== 'card-stocked');
    const filled = fillable.filter((order) => sandbox.ledger.resultsOf(order).includes('succeeded'));
    return (
      isClean(audit) &&
      misplaced.length === 0 &&
      unsold <= MOST_UNSOLD &&
      acknowledged === count &&
      filled.length >= LEAST_SHARE_SUCCEEDED * fillable.length &&
      cluster.collapses === 0
    );
  } finally {
    await cluster.remove();
    await sandbox.stop();
  }
}

/** Like a load balancer, it takes an order to the next node until one gives a verdict. */
async function place({ platforms }, { nodes }, progress, orders) {
  let next = 0;
  const send = async () => {
    while (next < orders.length) {
      const index = next++;
      const { platform, ...order } = orders[index];
      for (let tries = index; ; tries++) {
        const verdict = await platforms[platform]
          .sendOnce(nodes[tries % nodes.length].url, order)
          .catch(() => 'send-again');
        // JD hears "failed" to a repeat of an order that failed meanwhile. The ledger judges whether that is true.
        if (verdict !== 'send-again') break;
        if (Date.now() - progress.at > STALLED_AFTER_MS)
          throw new Error(`order ${order.outOrderId} was not taken`);
        await sleep(100);
      }
      Object.assign(progress, { placed: progress.placed + 1, at: Date.now() });
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, send));
}

/** The blows are spread over the orders, so each falls while work is in flight. */
async function strike(cluster, blows, progress, count) {
  const rounds = Math.min(MAX_ROUNDS_OF_BLOWS, Math.ceil(count / 10_000));
  const sequence = Array(rounds).fill(Object.entries(blows)).flat();
  let placedBefore = 0;
  for (const [index, [name, blow]] of sequence.entries()) {
    const dueAfter = Math.min(
      count,
      Math.max((count * (index + 1)) / (sequence.length + 2), placedBefore + 100),
    );
    while (progress.placed < dueAfter && Date.now() - progress.at < STALLED_AFTER_MS)
      await sleep(10, undefined, { ref: false });
    console.log(`  after ${progress.placed} orders: ${name}`);
    await blow(cluster, cluster.nodes[(index + Math.floor(index / 6)) % cluster.nodes.length]);
    placedBefore = progress.placed;
  }
  return sequence.length;
}

/** A request that a supplier without de-duplication never saw is parked, and takes a person. Nothing else may. */
async function finish(cluster, ledger) {
  let resolved = 0;
  for (
    let best = Infinity, improvedAt = Date.now();
    Date.now() - improvedAt < STALLED_AFTER_MS;
    await sleep(2000)
  ) {
    const { destinations, parked } = await cluster.command('status');
    const unexpected = parked.find(({ reason }) => !reason.includes('does not know the request'));
    if (unexpected) throw new Error(`${unexpected.count} orders are parked because ${unexpected.reason}`);

    const waiting = destinations.reduce((sum, { backlog }) => sum + backlog, 0);
    if (waiting === 0 && parked.length === 0 && isClean(ledger.audit())) break;
    if (waiting < best) [best, improvedAt] = [waiting, Date.now()];
    if (parked.length > 0)
      resolved += (
        await cluster.command(
          'orders',
          'resolve',
          '--parked',
          '--as',
          'not-charged',
          '--note',
          'never arrived',
        )
      ).done;
  }
  return resolved;
}
