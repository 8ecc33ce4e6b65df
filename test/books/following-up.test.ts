import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { fileSource } from '#src/services/statements/source.js';
import { api, parkOrders } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import {
  charge,
  fileOf,
  openDiscrepancies,
  startOn,
  TODAY,
  upload,
  YESTERDAY,
} from '../support/statements.ts';

const SHOP = { platform: 'shop' };

const charged = (id, yuan = '49.50') => `${id},${yuan},成功`;
const followUp = (world) => world.service.app.services.reconciler.followUp();
const amounts = async (world) =>
  (await openDiscrepancies(world)).map(({ kind, amountFen }) => `${kind} ${amountFen}`).sort();

describeEachDatabase('what statements show', (newDatabase) => {
  const start = (settings) => startOn(newDatabase, settings);

  test('one whose review was cut short leaves its day unreconciled until the follow-up ends it', async () => {
    const world = await start();
    const [id] = await charge(world, 1);
    const path = join(world.folder, world.write('s.csv', fileOf(charged(id), charged(id))));
    const stop = new AbortController();
    const { reconciler, store } = world.service.app.services;
    const adopt = store.statements.adopt.bind(store.statements);
    store.statements.adopt = (...given) => adopt(...given).then(() => stop.abort());
    const state = async () =>
      (await api(world, 'reconciled')).body.days.find(({ name }) => name === 'juhe').state;

    const reconciling = reconciler.reconcile(
      fileSource({ path, name: path }),
      { supplier: 'juhe', date: TODAY },
      { actor: 'x', signal: stop.signal },
    );
    await expect(reconciling).rejects.toThrow('interrupted');
    expect(await state()).toBe('not-reconciled');

    await followUp(world);
    expect([await state(), await amounts(world)]).toEqual(['has-discrepancies', ['charged-twice -4950']]);
  });

  test('a reversal and its refund that come after the files are held against them', async () => {
    const world = await start();
    await upload(world, fileOf(...(await charge(world, 2)).map((id) => charged(id))));
    await upload(world, '订单号,金额\nN0,49.80\nN1,49.80\nN1,-10', SHOP);
    for (const booking of world.suppliers.juhe.bookings.values()) booking.outcome = 'failed';
    const stillBilled = ['status-mismatch -4950', 'status-mismatch -4950'];

    await world.cliJson('orders', 'reverse', 'N0', 'N1', '--note', 'x');
    await followUp(world);
    expect(await amounts(world)).toEqual(['refunded-after-charge -1000', ...stillBilled]);

    await world.cliJson('orders', 'refund', 'N0', 'N1', '--note', 'x');
    await followUp(world);
    expect(await amounts(world)).toEqual(['paid-but-failed 3980', 'paid-but-failed 4980', ...stillBilled]);
  });

  test('a refund of the smaller of two charges leaves the larger, and one after a closing is a gain', async () => {
    const world = await start();
    const [one, two] = await charge(world, 2);
    const twice = (id) => [charged(id), charged(id, '500.00'), charged(id, '-49.50')];
    await upload(
      world,
      fileOf(...twice(one), ...twice(two), charged(two, '-49.50'), charged('STRANGER', '100')),
    );
    expect(await amounts(world)).toEqual([
      'amount-mismatch -40100',
      'amount-mismatch -45050',
      'missing-locally -10000',
    ]);

    await world.cliJson(
      'discrepancies',
      'close',
      ...(await openDiscrepancies(world)).map(({ id }) => id),
      '--note',
      'x',
    );
    await upload(world, fileOf(charged('STRANGER', '-30')), { date: YESTERDAY });
    expect(await amounts(world)).toEqual(['missing-locally 3000']);
  });

  test('a closed loss lapses when the money comes back or its file is withdrawn, and hides no later one', async () => {
    const world = await start();
    await charge(world, 1);
    const give = (rows, date) => upload(world, `订单号,金额\n${rows}`, { ...SHOP, date });
    const closeIt = async () =>
      world.cliJson('discrepancies', 'close', (await openDiscrepancies(world))[0].id, '--note', 'x');
    const lossFen = async () => (await api(world, 'discrepancies/totals?all=true')).body.lossFen;
    await give('N0,49.80', TODAY);

    const { statementId } = await give('N0,-10', YESTERDAY);
    await closeIt();
    expect((await api(world, 'summary/totals')).body.notes).toMatchObject([{ noteCode: { lossFen: -1000 } }]);
    await api(world, `statements/${statementId}/withdraw`, { note: 'wrong file' });
    expect(await lossFen()).toBe(0);

    await give('N0,-10', YESTERDAY);
    expect([await amounts(world), await lossFen()]).toEqual([['refunded-after-charge -1000'], -1000]);
    await closeIt();
    expect((await give('N0,-10', '2026-03-01')).detail).toContain('already the statement');
    await give('N0,10', '2026-03-01');
    expect([await amounts(world), await lossFen()]).toEqual([[], 0]);
    expect(
      (await api(world, 'discrepancies?all=true')).body.map(({ closed }) => closed.lapsedAt > 0),
    ).toEqual([true, true]);
  });

  test('a closing covers neither what a later reversal adds, nor the result that an open order is given', async () => {
    const world = await start();
    const [id] = await charge(world, 1);
    await parkOrders(world, [1, 2], 'supplier');
    const [one, two] = [(await world.order('N1')).requestId, (await world.order('N2')).requestId];
    await upload(world, fileOf(charged(id), charged(id)));
    await upload(world, fileOf(`${one},,失败`, charged(two, '14.00')), { supplier: 'own' });
    await world.cliJson(
      'discrepancies',
      'close',
      ...(await openDiscrepancies(world)).map(({ id }) => id),
      '--note',
      'x',
    );
    expect(
      (await upload(world, fileOf(charged(id), charged(id)), { dryRun: true })).differences,
    ).toMatchObject([{ isClosed: true }]);

    world.suppliers.juhe.bookings.get(id).outcome = 'failed';
    await world.cliJson('orders', 'reverse', 'N0', '--note', 'x');
    await world.cliJson('orders', 'resolve', 'N1', 'N2', '--as', 'charged', '--note', 'x');
    await followUp(world);
    await followUp(world);

    expect(await amounts(world)).toEqual(['charged-twice -4950', 'status-mismatch null']);
    expect((await api(world, 'discrepancies/totals?all=true')).body.lossFen).toBe(-9900);
    expect(await world.order('N2')).toMatchObject({ costFen: 1400 });
  });

  test("pruning a reversed order's charge invents nothing, and what is listed after it can be withdrawn", async () => {
    const world = await start({ jobs: { retention: 'off' } });
    const [id] = await charge(world, 1);
    const { statementId } = await upload(world, fileOf(charged(id)));
    world.suppliers.juhe.bookings.get(id).outcome = 'failed';
    await world.cliJson('orders', 'reverse', 'N0', '--note', 'x');
    await upload(world, fileOf(charged(id, '-49.50')), { date: YESTERDAY });
    const { database } = await world.store();
    await database.write(({ sql }) =>
      sql.updateTable('budan_statements').set({ is_pruned: 1 }).where('id', '=', statementId),
    );
    await followUp(world);
    expect(await amounts(world)).toEqual([]);

    const late = await upload(world, fileOf(charged(id, '-49.50')), { date: YESTERDAY });
    expect(await amounts(world)).toEqual(['status-mismatch 4950']);
    await api(world, `statements/${late.statementId}/withdraw`, { note: 'x' });
    expect(await amounts(world)).toEqual([]);
  });

  test('a file of later orders is not taken unasked for an earlier day', async () => {
    const world = await start();
    const file = fileOf(...(await charge(world, 10)).map((id) => charged(id)));
    expect((await upload(world, file, { date: '2026-03-01' })).detail).toContain('10 are of later days');
  });

  test('the cost of an order that a statement settled is corrected with the statement', async () => {
    const world = await start();
    await parkOrders(world, [1], 'supplier');
    const { requestId } = await world.order('N1');
    await upload(world, fileOf(charged(requestId, '14.00')), { supplier: 'own', apply: true });
    expect(await upload(world, fileOf(charged(requestId, '14.20')), { supplier: 'own' })).toMatchObject({
      matched: 1,
    });
    expect(await world.order('N1')).toMatchObject({ costFen: 1420, isCostStated: true });
  });

  test("an order that was imported without its time is expected in no day's bill", async () => {
    const world = await start({ platforms: { shop: { statement: { holdDays: 0 } } } });
    const orders = `订单号,状态,下单时间,priceYuan\nOLD,PDD6,,50\nDATED,PDD6,${TODAY} 00:00:00,30`;
    await world.cliJson(
      'orders',
      'import',
      join(world.folder, world.write('old.csv', orders)),
      '--platform',
      'shop',
    );
    await upload(world, '订单号,金额', SHOP);
    expect(await amounts(world)).toEqual(['not-paid -3000']);
  });
});
