import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { dayOf } from '#src/lib/time/zoned-time.js';
import { api, parkOrders } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import {
  charge,
  fileOf,
  openDiscrepancies,
  openKinds,
  startOn,
  timezone,
  TODAY,
  upload,
  YESTERDAY,
} from '../support/statements.ts';
import { orderNumber } from '../support/world.ts';

const AT_ONCE = { suppliers: { juhe: { statement: { holdDays: 0 } } } };

const charged = (id) => `${id},49.50,成功`;
const listed = async (world, query = '') => (await api(world, `statements${query}`)).body;
const followUp = (world) => world.service.app.services.reconciler.followUp();
const close = (world, { id }) => world.cliJson('discrepancies', 'close', id, '--note', 'seen');
const reconcile = (world, text, ...flags) =>
  world.cli(
    'reconcile',
    '--supplier',
    'juhe',
    '--date',
    TODAY,
    join(world.folder, world.write('s.csv', text)),
    ...flags,
  );

describeEachDatabase('managing statements', (newDatabase) => {
  const start = (settings) => startOn(newDatabase, settings);

  test('a day that has not come, and a request that names no one party, are refused and block nothing', async () => {
    const world = await start();
    const tomorrow = dayOf(Date.now() + 86_400_000, timezone);
    const refusalOf = async (query) => (await upload(world, fileOf(), query)).detailCode.code;

    expect(await refusalOf({ date: YESTERDAY, until: tomorrow })).toBe('day-in-future');
    expect(await refusalOf({ date: tomorrow })).toBe('day-in-future');
    expect(await refusalOf({ platform: 'shop', supplier: 'juhe' })).toBe('name-one-party');
    expect(await refusalOf({ platform: 'shop', apply: true })).toBe('bill-settles-nothing');
    expect(await refusalOf({ platform: 'juhe' })).toBe('party-unknown');
    expect(await listed(world, '?all=true')).toEqual([]);
  });

  test('withdrawing one takes back what it showed and what it cleared, and frees its days', async () => {
    const world = await start(AT_ONCE);
    const [first, second, third] = await charge(world, 3);
    const today = await upload(world, fileOf(charged(first), 'STRANGER,1,成功'));
    const yesterday = await upload(world, fileOf(charged(second)), { date: YESTERDAY });
    expect(await openKinds(world)).toEqual(['missing-in-statement', 'missing-locally']);
    expect(await world.cliJson('statements', 'list')).toMatchObject([
      {
        id: today.statementId,
        supplier: 'juhe',
        firstDay: TODAY,
        lastDay: TODAY,
        lines: 2,
        addedBy: 'admin',
      },
      { id: yesterday.statementId, firstDay: YESTERDAY, totals: { chargedFen: 4950 } },
    ]);

    await world.cliJson('statements', 'withdraw', yesterday.statementId, '--note', 'wrong day');
    expect(await openKinds(world)).toEqual([
      'missing-in-statement',
      'missing-in-statement',
      'missing-locally',
    ]);
    await api(world, `statements/${today.statementId}/withdraw`, { note: 'cut off' });
    expect([await openKinds(world), await listed(world)]).toEqual([[], []]);
    expect(await (await world.store()).tables.count('budan_statement_lines')).toBe(0);
    expect((await listed(world, '?all=true')).map(({ withdrawn }) => withdrawn.note)).toEqual([
      'cut off',
      'wrong day',
    ]);
    expect(await world.cli('statements', 'withdraw', today.statementId, '--note', 'x')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no statement in force'),
    });
    expect(await upload(world, fileOf(...[first, second, third].map(charged)))).toMatchObject({
      matched: 3,
      replaces: [],
    });
  });

  test("another supplier's file, or an empty one, replaces nothing until it is confirmed", async () => {
    const world = await start();
    const [id] = await charge(world, 1);
    for (const serial of [1, 2]) await world.place(orderNumber(serial));
    await world.expectCleanLedger();
    const others = fileOf(...[...world.suppliers.own.bookings.keys()].map(charged));
    expect((await upload(world, others)).detail).toContain('2 belong to another supplier');

    const { statementId } = await upload(world, fileOf(`${id},50.00,成功`));
    for (const wrong of [others, fileOf(), fileOf('STRANGER,1,成功')])
      expect(await reconcile(world, wrong)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(`it would replace the 1 lines that are stored for ${TODAY}.*--confirm`),
      });
    expect(await upload(world, others, { dryRun: true })).toMatchObject({
      doubtCode: { code: 'statement-doubtful' },
      replaces: [{ id: statementId }],
    });
    expect(await openKinds(world)).toEqual(['amount-mismatch']);

    expect((await reconcile(world, others, '--confirm')).stdout).toMatch(
      new RegExp(`It replaced:[^]*${statementId}`),
    );
    expect(await openKinds(world)).toEqual(['missing-locally', 'missing-locally']);
  });

  test('new money under a closed discrepancy opens a new one, for the new money only', async () => {
    const world = await start();
    await upload(world, fileOf('STRANGER,10.00,成功'), { date: YESTERDAY });
    await close(world, (await openDiscrepancies(world))[0]);
    await upload(world, fileOf('STRANGER,10.00,成功', 'STRANGER,,处理中'), { date: YESTERDAY });
    expect(await openKinds(world)).toEqual([]);

    await upload(world, fileOf('STRANGER,25.00,成功'));
    await followUp(world);
    expect(await openDiscrepancies(world)).toMatchObject([{ kind: 'missing-locally', amountFen: -2500 }]);
  });

  test('a charge that comes after a closed second charge was refunded is a discrepancy again', async () => {
    const world = await start();
    const [id] = await charge(world, 1);
    await upload(world, fileOf(charged(id), charged(id)), { date: YESTERDAY });
    await close(world, (await openDiscrepancies(world))[0]);
    await upload(world, fileOf(`${id},-49.50,成功`, charged(id)));
    expect(await openDiscrepancies(world)).toMatchObject([{ kind: 'charged-twice', amountFen: -4950 }]);
  });

  test("a statement's cost fills in an unknown one, and goes with the statement", async () => {
    const world = await start();
    await parkOrders(world, [1, 2], 'supplier');
    await world.cliJson('orders', 'resolve', 'N1', '--as', 'charged', '--note', 'they say so');
    const [one, two] = [(await world.order('N1')).requestId, (await world.order('N2')).requestId];
    const give = (yuan) =>
      upload(world, fileOf(`${one},${yuan},成功`, `${two},14.00,成功`), { supplier: 'own' });
    const costFen = async () => (await api(world, 'summary')).body.reduce((sum, row) => sum + row.costFen, 0);

    await give('14.20');
    expect([await costFen(), await openKinds(world)]).toEqual([1420, ['status-mismatch']]);
    await world.cliJson('orders', 'resolve', 'N2', '--as', 'charged', '--note', 'it is listed');
    await followUp(world);
    expect([await costFen(), await openKinds(world)]).toEqual([2820, []]);
    await give('500.00');
    expect(await costFen()).toBe(1400);
    const { statementId } = await give('14.30');
    expect(await costFen()).toBe(2830);
    await api(world, `statements/${statementId}/withdraw`, { note: 'x' });
    expect(await costFen()).toBe(0);
  });

  test('old lines are pruned once no open discrepancy rests on them, and a later charge is not taken for the first', async () => {
    const world = await start({ ...AT_ONCE, jobs: { retention: 'off' } });
    const ids = await charge(world, 3);
    const prune = async (parameters = {}) =>
      (await api(world, 'jobs/retention/run', parameters)).body.statementLines;
    await upload(world, fileOf(...ids.map(charged), 'STRANGER,1,成功'));
    const [stranger] = await openDiscrepancies(world);
    // No configuration may be this eager.
    await world.service.reload(() => ({ ...world.service.app.config, retention: { statements: 1 } }));

    expect(await prune()).toBe(0);
    await close(world, stranger);
    expect([await prune({ dryRun: true }), await prune(), await prune()]).toEqual([4, 4, 0]);
    await followUp(world);
    expect([await listed(world), await openKinds(world)]).toMatchObject([[{ isPruned: true, lines: 4 }], []]);

    expect((await upload(world, fileOf(charged(ids[0])), { date: YESTERDAY })).differences).toMatchObject([
      { messageCode: { code: 'listed-after-pruning' }, amountFen: -4950 },
    ]);
  });
});
