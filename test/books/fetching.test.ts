import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { isFetchDue } from '#src/domain/statements/fetch-plan.js';
import { dayOf } from '#src/lib/time/zoned-time.js';
import { statementOf } from '#src/sandbox/statement.js';
import { api } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, times } from '../support/waiting.ts';
import { merged, orderNumber, World } from '../support/world.ts';

const HOUR_MS = 3_600_000;
const TWO_DAYS_MS = 48 * HOUR_MS;
/** A zone in which it is about noon, so that no test runs over midnight. */
const timezone = `Etc/GMT${((hours) => (hours < 0 ? hours : `+${hours}`))(new Date().getUTCHours() - 12)}`;
const TODAY = dayOf(Date.now(), timezone);
const DAY = dayOf(Date.now() - TWO_DAYS_MS, timezone);
const BY_HAND = { timezone, jobs: { reconcile: 'off' } };

async function sell(world, count: number) {
  await Promise.all(times(count, (index) => world.place(orderNumber(index, 'phone'))));
  await world.expectCleanLedger();
  return [...world.suppliers.juhe.bookings.values()];
}

async function write(world, build) {
  await (await world.store()).database.write(({ sql }) => build(sql));
}

/** Makes it so that all requests so far were sent on `DAY`. */
async function backdate(world) {
  for (const booking of world.suppliers.juhe.bookings.values()) booking.bookedAt -= TWO_DAYS_MS;
  await write(world, (sql) =>
    sql
      .updateTable('budan_orders')
      .set((row) => ({ request_sent_at: row('request_sent_at', '-', TWO_DAYS_MS) })),
  );
}

/** Runs the schedule as if that many hours had passed, and counts the fetches that it began. */
async function tick(world, hours = 0) {
  await write(world, (sql) =>
    sql
      .updateTable('budan_statement_fetches')
      .set((row) => ({ tried_at: row('tried_at', '-', hours * HOUR_MS) })),
  );
  const begun = () =>
    world.suppliers.juhe.calls.filter(({ kind, subject }) => kind === 'list' && subject === '1');
  const before = begun().length;
  await Promise.all(times(2, () => world.service.app.jobRunner.jobs.get('reconcile').tick()));
  return begun().length - before;
}

async function setPause(world, action: 'pause' | 'resume') {
  await api(world, action, { supplier: 'juhe' });
  const { destinations } = world.service.app.services.runtime;
  await eventually(() => expect(destinations.isPaused('supplier:juhe')).toBe(action === 'pause'));
}

const statements = async (world) => (await world.store()).statements.list({ supplier: 'juhe' });
const openKinds = async (world) =>
  (await (await world.store()).discrepancies.list({ includeClosed: false, limit: 100 })).map(
    ({ kind }) => kind,
  );
const lastRun = async (world) => (await (await world.store()).jobRuns.list(1, true))[0];
const upload = (world, bookings) => api(world, `statements?supplier=juhe&date=${DAY}`, statementOf(bookings));

describeEachDatabase('the schedule', (newDatabase) => {
  const start = async (settings = {}) =>
    World.start(merged(BY_HAND, { database: await newDatabase(), ...settings }));

  test('fetches a finished day once, whole or not at all, although two runs overlap', async () => {
    const world = await start();
    await sell(world, 120);
    expect(await tick(world)).toBe(0);
    await backdate(world);
    world.suppliers.juhe.script = ({ subject }) => (subject === '2' ? 'server-error' : undefined);

    expect([await tick(world), await tick(world), await statements(world)]).toEqual([1, 0, []]);
    expect(await lastRun(world)).toMatchObject({
      ...{ actor: 'schedule', state: 'failed' },
      error: `could not fetch ${DAY} from juhe, so nothing was stored. Page 2: HTTP 502`,
    });

    world.suppliers.juhe.script = () => undefined;
    expect([await tick(world, 1), await tick(world, 24)]).toEqual([1, 0]);
    expect((await lastRun(world)).report).toMatchObject({ matched: 120, differenceCount: 0 });
    expect(await statements(world)).toMatchObject([{ firstDay: DAY, origin: { isFetched: true } }]);
  });

  test('goes on fetching a day that differs, and keeps what a list that has lost its oldest rows had shown', async () => {
    const world = await start();
    const [first] = await sell(world, 2);
    await backdate(world);
    const { bookings } = world.suppliers.juhe;
    bookings.set('LEAK', { ...first, requestId: 'LEAK', supplierOrderId: 'W1' });
    bookings.set('REFUSED', { ...first, supplierOrderId: 'W2', outcome: 'failed' });
    expect([await tick(world), await tick(world, 7), await tick(world, 7)]).toEqual([1, 1, 1]);

    bookings.delete('LEAK');
    await tick(world, 7);
    expect((await lastRun(world)).error).toContain('lacks 1 of the charges');
    expect(await openKinds(world)).toEqual(['missing-locally']);
  });

  test('fetches a day again while it lists pending requests or has discrepancies', async () => {
    const world = await start();
    const [first, second] = await sell(world, 3);
    await backdate(world);
    const { bookings } = world.suppliers.juhe;
    bookings.set('WEB1', {
      ...first,
      requestId: 'WEB1',
      supplierOrderId: 'W1',
      outcome: 'failed',
      knownAt: Infinity,
    });
    await tick(world);
    const { id } = (await (await world.store()).discrepancies.list({ includeClosed: false, limit: 1 }))[0];
    await world.cliJson('discrepancies', 'close', id, '--note', 'made on the web page');

    bookings.delete('WEB1');
    second.costFen += 10;
    expect([await tick(world, 1), await tick(world, 5), await openKinds(world)]).toEqual([
      0,
      1,
      ['amount-mismatch'],
    ]);
    second.costFen -= 10;
    expect([await tick(world, 6), await openKinds(world), await tick(world, 6)]).toEqual([1, [], 0]);
  });
});

test("the schedule replaces no person's file, even one that comes during the fetch, and leaves a withdrawn day", async () => {
  const world = await World.start(BY_HAND);
  const [first, ...rest] = await sell(world, 3);
  await backdate(world);
  const bookings = [{ ...first, costFen: 1 }, ...rest];
  world.suppliers.juhe.script = () => upload(world, bookings).then(() => undefined);
  await tick(world);

  const [{ id, origin }] = await statements(world);
  expect([origin.isFetched, await tick(world, 24), await openKinds(world)]).toEqual([
    undefined,
    0,
    ['amount-mismatch'],
  ]);
  await api(world, `statements/${id}/withdraw`, { note: 'the wrong file' });
  expect([await tick(world, 24), await statements(world)]).toEqual([0, []]);
});

test('the schedule skips a supplier that is paused or set to off, and settles only if it is set to', async () => {
  const world = await World.start(
    merged(BY_HAND, { retry: { check: { maxRetries: 0 } }, suppliers: { juhe: { autoReconcile: 'off' } } }),
  );
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', { status: 'CHARGING', parked: true });
  await backdate(world);
  expect(await tick(world)).toBe(0);

  await world.restart({ suppliers: { juhe: { autoReconcile: undefined } } });
  await setPause(world, 'pause');
  expect(await tick(world)).toBe(0);
  await setPause(world, 'resume');
  expect([await tick(world), (await world.order('N1')).status]).toEqual([1, 'CHARGING']);

  await world.restart({ suppliers: { juhe: { autoReconcile: 'apply' } } });
  await tick(world, 6);
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
});

test('two suppliers on one account each get their own requests, closed ones too', async () => {
  const world = await World.create(BY_HAND);
  const products = { phone: { suppliers: ['slow', 'juhe'] } };
  await world.configure({ suppliers: { slow: world.settings.suppliers.juhe }, products }).serve();
  world.suppliers.juhe.script = ({ kind, subject, nth }) =>
    kind === 'charge' && subject === orderNumber(0).account && nth === 1 ? 'fail-later' : undefined;
  await sell(world, 3);
  await backdate(world);
  await tick(world);

  const all = await (await world.store()).statements.list({});
  const counts = Object.fromEntries(all.map(({ party, lineCount }) => [party.name, lineCount]));
  expect([counts, await openKinds(world)]).toEqual([{ juhe: 1, slow: 3 }, []]);
});

test('a failed second fetch is tried again on the next run', () => {
  const statement = { firstDay: DAY, lastDay: DAY, origin: { isFetched: true } };
  const facts = { day: DAY, statements: [statement], lastFetch: { triedAt: 0, state: 'unfinished' } };
  expect([1, HOUR_MS].map((now) => isFetchDue(facts, { now, runEveryMs: HOUR_MS }))).toEqual([false, true]);
});

test('a person fetches by command, API or job, and the job prefers a file in its folder', async () => {
  const world = await World.start(BY_HAND);
  const bookings = await sell(world, 2);
  const request = { supplier: 'juhe', date: TODAY };
  const reconcile = (...args) => world.cli('reconcile', '--date', TODAY, ...args);
  expect(await reconcile('--supplier', 'juhe', '--fetch')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Matched 2'),
  });
  expect((await api(world, 'statements/fetch', request)).body).toMatchObject({ matched: 2 });
  expect((await api(world, 'jobs/reconcile/run', request)).body).toMatchObject({ matched: 2 });

  mkdirSync(join(world.folder, 'statements'));
  world.write(`statements/juhe-${TODAY}.csv`, statementOf(bookings.slice(1)));
  expect((await api(world, 'jobs/reconcile/run', request)).body).toMatchObject({ matched: 1 });

  for (const [args, message] of [
    [['--supplier', 'own', '--fetch'], 'own cannot list its orders'],
    [['--platform', 'pdd', '--fetch'], 'one day of one supplier'],
    [['--supplier', 'juhe'], 'give either a file or --fetch'],
  ])
    expect(await reconcile(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a module lists its orders, and neither its rows' card codes nor its secrets get out", async () => {
  const world = await World.create(BY_HAND);
  const path = world.write(
    'lister.mjs',
    `export default ({ secrets }) => ({
      charge() {},
      async list({ day, page }) {
        if (day === '2026-01-01') throw new Error('bad row CARD-CODE');
        if (day === '2026-01-02') return { rows: [{ requestId: 'R1', status: 'CARD-CODE' }] };
        if (day === '2026-01-03') return { problem: 'error 7 for ' + secrets.key };
        return { rows: page > 1 ? [] : [{ requestId: 'R1', status: 'charged', costFen: 5, card: 'CARD-CODE' }] };
      },
    });`,
  );
  await world
    .configure({ suppliers: { mine: { type: 'module', path, secrets: { key: 'module-key' } } } })
    .serve();
  const answers = [];
  for (const day of [1, 2, 3, 4])
    answers.push(
      (await api(world, 'jobs/reconcile/run', { supplier: 'mine', date: `2026-01-0${day}` })).body,
    );

  expect(answers).toMatchObject([
    { detail: expect.stringContaining('withheld') },
    { detail: expect.stringContaining('rows.0.status is missing or malformed') },
    { detail: expect.stringContaining('error 7') },
    { differences: [{ kind: 'missing-locally', amountFen: -5 }] },
  ]);
  const runs = await (await world.store()).jobRuns.list(10, true);
  expect(JSON.stringify([answers, runs, world.logLines])).not.toMatch(/CARD-CODE|module-key/);
});
