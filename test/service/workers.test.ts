import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, shortLease, World } from '../support/world.ts';

const POISON = orderNumber(666);

/** Lets its neighbours' calls get under way, then does its harm. */
function poisonous(harm: string) {
  return `export default ({ builtIn }) => ({ async execute(task, call) {
    await new Promise((resolve) => setTimeout(resolve, task.outOrderId === '${POISON.outOrderId}' ? 100 : 200));
    if (task.outOrderId === '${POISON.outOrderId}') { ${harm} }
    return builtIn.execute(task, call);
  } });`;
}

async function worldWithPoison(harm: string, settings = {}) {
  const world = await World.create({ retry: { check: { maxRetries: 3 } } });
  world.suppliers.own.deduplicates = true;
  const path = world.write('poison.mjs', poisonous(harm));
  return world
    .configure({ suppliers: world.sandbox.settings.suppliers })
    .configure({ strategies: { RECEIVED: path, CHARGING: path }, ...settings })
    .serve();
}

test.each([
  ['exits', 'process.exit(1);'],
  [
    'throws outside its call',
    "setImmediate(() => { throw new Error('boom'); }); await new Promise(() => {});",
  ],
])('an order whose thread %s every time is parked, and its neighbours finish', async (_, harm) => {
  const world = await worldWithPoison(harm);
  await Promise.all([POISON, ...times(10, orderNumber)].map((order) => world.place(order)));
  await world.until(POISON.outOrderId, {
    parked: true,
    status: 'CHARGING',
    story: ['send lost', ...times(3, () => 'query lost'), 'parked'],
  });
  await eventually(() =>
    expect(world.ledger.audit()).toMatchObject({
      succeeded: 10,
      chargedTwice: [],
      lost: [POISON.outOrderId],
    }),
  );
});

test('an order that kills its thread only when it is sent does so to the shared thread once', async () => {
  const world = await worldWithPoison("if (task.step !== 'query') process.exit(1);");
  world.suppliers.own.pendingMs = 3_600_000;
  await world.place(POISON);
  await eventually(async () =>
    expect((await world.order(POISON.outOrderId)).story).toContain('query not-found'),
  );
  await world.place(orderNumber(1));
  await world.until(POISON.outOrderId, { parked: true });
  expect((await world.until('N1', { parked: true })).story.join()).not.toContain('lost');
});

test('a thread that spins for ever is replaced', async () => {
  const world = await worldWithPoison('for (;;);', {
    ...shortLease(2000),
    retry: { check: { maxRetries: 0 } },
  });
  await world.place(POISON);
  await eventually(async () =>
    expect((await world.order(POISON.outOrderId)).history).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('stopped responding') }),
    ),
  );
  await world.place(orderNumber(1));
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
});

test('orders that a dying thread had not reached are sent, even to a supplier that cannot be asked', async () => {
  const world = await World.create();
  const path = world.write(
    'crash.mjs',
    `import { existsSync, writeFileSync } from 'node:fs';
    export default { charge: async ({ outOrderId }) => {
      if (outOrderId !== '${POISON.outOrderId}') return { status: 'charged' };
      writeFileSync(new URL('blocked', import.meta.url), 'yes');
      while (!existsSync(new URL('crash-now', import.meta.url)));
      process.exit(1);
    } };`,
  );
  await world
    .configure({ suppliers: { mine: { type: 'module', path } }, products: { vip: { suppliers: ['mine'] } } })
    .serve();
  await world.place(POISON);
  await eventually(() => readFileSync(join(world.folder, 'blocked')));
  await world.place(orderNumber(1));
  world.write('crash-now', '');
  await world.until('N1', { story: ['send not-started', 'send charged', 'callback delivered'] });
  await world.until(POISON.outOrderId, { story: ['send lost', 'parked'] });
});

test('a strategy that hangs, or answers nonsense, leaves the charge in doubt', async () => {
  const world = await World.create({
    retry: { check: { maxRetries: 0 } },
    suppliers: { own: { timeout: '200ms' } },
  });
  const path = world.write(
    'odd.mjs',
    `export default () => ({ execute: ({ outOrderId }) => outOrderId === 'N1' ? new Promise(() => {}) : { status: 'delivered' } });`,
  );
  await world.configure({ strategies: { RECEIVED: path } }).serve();
  for (const [index, message] of [
    [1, 'timed out'],
    [2, 'not a valid answer: {"status":"delivered"}'],
  ]) {
    await world.place(orderNumber(index));
    await world.until(`N${index}`, {
      status: 'CHARGING',
      history: [{ answer: 'unknown', message }, { event: 'parked' }],
    });
  }
});

test('each status runs its own strategy, on as many threads as are set, with a container for each', async () => {
  const world = await World.create({ threads: 2 });
  const strategies = Object.fromEntries(
    ['RECEIVED', 'CHARGING', 'CHARGED', 'FAILED'].map((status) => [
      status,
      world.write(
        `${status}.mjs`,
        `import { threadId } from 'node:worker_threads';
        export default ({ builtIn }) => ({ execute(task, call) {
          call.log.info({ threadId, ran: '${status} ' + task.status + ' ' + builtIn.constructor.name });
          return builtIn.execute(task, call);
        } });`,
      ),
    ]),
  );
  const bothSent = latch();
  world.suppliers.juhe.script = ({ subject }) =>
    bothSent.opened.then(() => (subject.endsWith('1') ? 'bad-account' : undefined));
  await world.configure({ strategies }).serve();
  for (const index of [1, 2]) await world.place(orderNumber(index, 'phone'));
  await eventually(() => expect(world.suppliers.juhe.calls).toHaveLength(2));
  bothSent.open();
  await world.expectCleanLedger({ succeeded: 1, failed: 1 });

  const lines = world.logs.filter(({ ran }) => ran);
  expect([...new Set(lines.map(({ ran }) => ran))].sort()).toEqual([
    'CHARGED CHARGED CallbackSuccessStrategy',
    'CHARGING CHARGING CheckSupplierStrategy',
    'FAILED FAILED CallbackFailureStrategy',
    'RECEIVED RECEIVED RechargeStrategy',
  ]);
  expect(new Set(lines.map(({ threadId }) => threadId)).size).toBe(2);
});

test.each([
  [{ strategies: { CHARGED: './missing.mjs' } }, 'strategies.CHARGED: ./missing.mjs could not be loaded'],
  [
    { strategies: { FAILED: './empty.mjs' } },
    'strategies.FAILED: ./empty.mjs must be an ES module that exports by default a function',
  ],
  [
    { suppliers: { mine: { type: 'module', path: './empty.mjs' } } },
    'suppliers.mine: ./empty.mjs must be an ES module that exports by default an object with a charge',
  ],
])('start-up fails with %j', async (settings, message) => {
  const world = await World.create(settings);
  world.write('empty.mjs', 'export default {};');
  expect(await world.cli('serve')).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
