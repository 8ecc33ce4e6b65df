import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { statementWithDifferences } from '#src/sandbox/statement.js';
import { api, parkOrders } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import {
  charge,
  fileOf,
  openKinds,
  startOn,
  timezone,
  TODAY,
  upload,
  YESTERDAY,
} from '../support/statements.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

describeEachDatabase('reconciling', (newDatabase) => {
  const start = (settings) => startOn(newDatabase, settings);

  test('finds each kind once, doubles nothing, keeps what was closed, and lets a new file replace the old', async () => {
    const world = await start({ suppliers: { juhe: { statement: { holdDays: 0 } } } });
    const ids = await charge(world, 6);
    const { text, planted } = statementWithDifferences([...world.suppliers.juhe.bookings.values()]);
    const run = (content) =>
      world.cli(
        'reconcile',
        '--supplier',
        'juhe',
        '--date',
        TODAY,
        join(world.folder, world.write('s.csv', content)),
        '--json',
      );

    const first = await run(text);
    const report = JSON.parse(first.stdout);
    expect([first.code, report.matched, report.held]).toEqual([3, 2, 0]);
    expect(report.differences.map(({ kind, requestId }) => `${kind} ${requestId}`).sort()).toEqual(
      planted.sort(),
    );
    await world.cliJson(
      'discrepancies',
      'close',
      report.differences.find(({ kind }) => kind === 'missing-locally').id,
      '--note',
      'by hand',
    );
    const again = await run(text);
    const differences = report.differences.map((one) =>
      one.kind === 'missing-locally' ? { ...one, isClosed: true } : one,
    );
    const replaces = [expect.objectContaining({ id: report.statementId, lines: 7, file: 's.csv' })];
    expect([again.code, JSON.parse(again.stdout)]).toEqual([
      3,
      { ...report, statementId: expect.any(String), replaces, differences },
    ]);
    expect(await openKinds(world)).toEqual([
      'amount-mismatch',
      'charged-twice',
      'missing-in-statement',
      'status-mismatch',
    ]);

    expect(await run(text.replace(/合计,共\d+/, '合计,共99'))).toMatchObject({ code: 2, stdout: '' });
    expect(await openKinds(world)).toHaveLength(4);
    await upload(world, fileOf('ANOTHER,1,成功', ...ids.map((id) => `${id},49.50,成功`)));
    expect(await openKinds(world)).toEqual(['missing-locally']);
    expect((await run(fileOf(...ids.map((id) => `${id},49.50,成功`)))).code).toBe(0);
    expect(await openKinds(world)).toEqual([]);
    expect(await (await world.store()).tables.count('budan_statement_lines')).toBe(6);
  });

  test("a request in another day's file is held, then a difference, then matched, and comes back if that file is replaced", async () => {
    const world = await start();
    const [id] = await charge(world, 1);
    expect(await upload(world, fileOf(), { date: YESTERDAY })).toMatchObject({
      held: 0,
      differences: [],
    });
    expect(await upload(world, fileOf())).toMatchObject({ matched: 0, held: 1, differences: [] });
    await world.restart({ suppliers: { juhe: { statement: { holdDays: 0 } } } });
    await world.service.app.jobRunner.jobs.get('reconcile').tick();
    expect(await openKinds(world)).toEqual(['missing-in-statement']);

    expect(await upload(world, fileOf(`${id},49.5,成功`), { date: YESTERDAY })).toMatchObject({
      matched: 1,
      differences: [],
    });
    expect(await openKinds(world)).toEqual([]);
    expect(await upload(world, fileOf())).toMatchObject({ held: 0, differences: [] });
    expect((await upload(world, fileOf(`${id},49.5,成功`))).detail).toContain(
      `already the statement for ${YESTERDAY}`,
    );
    await upload(world, fileOf(), { date: YESTERDAY, confirm: true });
    expect(await openKinds(world)).toEqual(['missing-in-statement']);
  });

  test('a refund is a reversal, on any day, and a charge of a request that was given up is a second one', async () => {
    const world = await start();
    world.suppliers.juhe.script = ({ kind }) => (kind === 'charge' ? 'decline' : undefined);
    await world.place(orderNumber(1, 'either'));
    await world.expectCleanLedger();
    const id = world.suppliers.juhe.calls.find(({ kind }) => kind === 'charge').requestId;

    expect(await upload(world, fileOf(`${id},49.5,成功`, `${id},49.5,已退款`))).toMatchObject({
      matched: 1,
      differences: [],
    });
    expect((await upload(world, fileOf(`${id},49.5,成功`))).differences).toMatchObject([
      { kind: 'charged-twice', outOrderId: 'N1' },
    ]);
    await upload(world, fileOf(`${id},-49.5,成功`), { date: YESTERDAY });
    expect(await openKinds(world)).toEqual([]);
    const { requestId: jisus } = await world.order('N1');
    expect((await upload(world, fileOf(`${jisus},49.5,成功`), { dryRun: true })).differences).toMatchObject([
      { kind: 'missing-locally' },
    ]);
    expect((await upload(world, fileOf(), { until: YESTERDAY })).detail).toContain('ends before it starts');
  });

  test('--apply settles open requests and tells the platform; absence, doubt and notified results change nothing', async () => {
    const world = await start();
    await world.place(orderNumber(0));
    await world.expectCleanLedger();
    await parkOrders(
      world,
      times(120, (index) => index + 1),
      'supplier',
    );
    await world.stop();
    const ids = new Map((await world.orders()).map(({ outOrderId, requestId }) => [outOrderId, requestId]));
    const rows = [
      `${ids.get('N0')},1,失败`,
      ...[
        `${ids.get('N2')},1,处理中`,
        `${ids.get('N3')},1,成功`,
        `${ids.get('N3')},1,失败`,
        `${ids.get('N4')},14,成功`,
      ],
      ...times(116, (index) => `${ids.get(`N${index + 5}`)},,失败`),
    ];
    const run = async (...flags) =>
      JSON.parse(
        (
          await world.cli(
            'reconcile',
            '--supplier',
            'own',
            '--date',
            TODAY,
            join(world.folder, world.write('s.csv', fileOf(...rows))),
            '--json',
            ...flags,
          )
        ).stdout,
      );

    expect(await run()).toMatchObject({ applied: 0, differenceCount: 119 });
    expect(await run('--apply', '--dry-run')).toMatchObject({ applied: 117, differenceCount: 2 });
    expect(await world.orders({ isParked: true })).toHaveLength(120);
    expect(await run('--apply')).toMatchObject({ applied: 117, matched: 118, held: 1, differenceCount: 2 });

    expect((await world.orders({ isParked: true })).map(({ outOrderId }) => outOrderId).sort()).toEqual([
      'N1',
      'N2',
      'N3',
    ]);
    expect(await world.orders({ statuses: ['FAILED_NOTIFIED'] })).toHaveLength(116);
    expect(await world.order('N4')).toMatchObject({ status: 'CHARGED_NOTIFIED', costFen: 1400 });
    expect(await world.order('N0')).toMatchObject({ status: 'CHARGED_NOTIFIED' });
    expect(await world.cliJson('discrepancies', 'list')).toHaveLength(2);
  });

  test('--apply fails no order on a minus or on a refund that may be of a part, and lists what it settles', async () => {
    const world = await start();
    await parkOrders(world, [1, 2, 3, 4, 5, 6, 7], 'supplier');
    const [one, two, three, four, five, six, seven] = await Promise.all(
      times(7, async (index) => (await world.order(`N${index + 1}`)).requestId),
    );
    const file = fileOf(
      `${one},-14,成功`,
      `${two},0.30,退款`,
      `${three},-0.30,退款`,
      `${four},14,已退款`,
      ...[`${five},-14,成功`, `${five},0.30,成功`],
      ...[`${six},14,成功`, `${six},-14,处理中`],
      `${seven},-0.30,失败`,
    );
    expect(await upload(world, file, { supplier: 'own', apply: true })).toMatchObject({
      settlements: [{ outOrderId: 'N4', wasCharged: false }],
      differenceCount: 6,
    });
    expect(await world.orders({ isParked: true })).toHaveLength(6);
  });

  test('a refund of no stated amount, or one that is called partial, fails no order and is shown', async () => {
    const statuses = { failed: ['已退款', '部分退款'] };
    const world = await start({ suppliers: { own: { statement: { statuses } } } });
    await world.place(orderNumber(0));
    await world.expectCleanLedger();
    await parkOrders(world, [1, 2, 3, 4, 5, 6], 'supplier');
    const ids = await Promise.all(times(7, async (index) => (await world.order(`N${index}`)).requestId));
    const file = [
      '商户订单号,类型,金额,状态',
      ...[`${ids[0]},充值,49.50,成功`, `${ids[0]},退款,0.00,成功`],
      ...[`${ids[1]},充值,14,成功`, `${ids[1]},部分退款,0.00,成功`],
      ...[`${ids[2]},,14,成功`, `${ids[2]},,,已退款`],
      ...[`${ids[3]},,14,成功`, `${ids[3]},,14,部分退款`],
      `${ids[4]},,0.00,已退款`,
      `${ids[5]},,14,部分退款`,
      ...[`${ids[6]},,14,成功`, `${ids[6]},,0.00,已退款`, `${ids[6]},,14,已退款`],
    ];

    const { settlements, differences } = await upload(world, file.join('\n'), {
      supplier: 'own',
      apply: true,
    });

    expect(settlements).toMatchObject([{ outOrderId: 'N6', wasCharged: false }]);
    expect(differences.map(({ outOrderId, message }) => `${outOrderId} ${message}`).sort()).toEqual([
      ...times(4, (index) =>
        expect.stringMatching(`^N${index} .*charged, with a refund of an unknown amount`),
      ),
      ...[4, 5].map((index) => expect.stringMatching(`^N${index} .*refunded, perhaps in part`)),
    ]);
    expect(await world.orders({ isParked: true })).toHaveLength(5);
  });

  test('with no reported cost, a bill of over 5% above the price differs, also where it settles the order', async () => {
    const products = { vip: { priceYuan: 49.8 }, unpriced: { faceValueYuan: 50, suppliers: ['own'] } };
    const world = await start({ products });
    await parkOrders(world, [1, 2, 3, 4], 'supplier');
    world.suppliers.own.script = ({ kind }) => (kind === 'charge' ? 'drop-request' : undefined);
    await world.place(orderNumber(5, 'unpriced'));
    await world.until('N5', { parked: true });
    await world.cliJson(
      'orders',
      'resolve',
      'N1',
      'N2',
      'N3',
      'N5',
      '--as',
      'charged',
      '--note',
      'they say so',
    );
    const bills = { N1: '500.00', N2: '52.29', N3: '52.30', N4: '500.00', N5: '500.00' };
    const rows = [];
    for (const [number, yuan] of Object.entries(bills))
      rows.push(`${(await world.order(number)).requestId},${yuan},成功`);

    for (const applied of [1, 0]) {
      const report = await upload(world, fileOf(...rows), { supplier: 'own', apply: true });
      expect(report).toMatchObject({ matched: 1, applied });
      expect(
        report.differences
          .map(({ outOrderId, kind, listedFen }) => `${outOrderId} ${kind} ${listedFen}`)
          .sort(),
      ).toEqual([
        'N1 amount-mismatch 50000',
        'N3 amount-mismatch 5230',
        'N4 amount-mismatch 50000',
        'N5 amount-mismatch 50000',
      ]);
    }
    await world.until('N4', { status: 'CHARGED_NOTIFIED' });
    expect(await openKinds(world)).toHaveLength(4);
  });

  test('a ledger whose charges are negative is refused with the setting that reads it, and a day of refunds is not', async () => {
    const world = await start();
    const ids = await charge(world, 3);
    const signed = (sign) => fileOf(...ids.map((id) => `${id},${sign}49.50,成功`), '成功笔数：3');
    const refunds = fileOf(...ids.map((id) => `${id},-49.50,成功`));
    const dryRun = { dryRun: true };

    expect((await upload(world, signed('-'))).detail).toContain(
      'set suppliers.juhe.statement.negativeCharges to true',
    );
    expect(await openKinds(world)).toEqual([]);
    expect((await upload(world, fileOf(`${ids[0]},-49.50,成功`), dryRun)).differences).toMatchObject([
      { kind: 'status-mismatch', message: expect.stringContaining('statement.negativeCharges') },
    ]);

    await world.restart({ suppliers: { juhe: { statement: { negativeCharges: false } } } });
    expect(await upload(world, refunds, dryRun)).toMatchObject({ differenceCount: 3 });

    await world.restart({ suppliers: { juhe: { statement: { negativeCharges: true } } } });
    expect((await upload(world, signed(''))).detail).toContain('negativeCharges');
    expect(await upload(world, signed('-'))).toMatchObject({ matched: 3, differences: [] });

    await world.restart({ suppliers: { juhe: { statement: { negativeCharges: undefined } } } });
    expect(await upload(world, refunds, { date: YESTERDAY })).toMatchObject({ differenceCount: 3 });
  });

  test('a request that a restored backup lacks names its order, and keeps an earlier failure from ending it', async () => {
    const world = await start();
    await parkOrders(world, [1], 'supplier');
    const { requestId, orderId } = await world.order('N1');
    const both = fileOf(`${requestId},,失败`, `${orderId}LATER00,14,成功`, `${orderId}LATER00,14,失败`);
    expect(await upload(world, both, { supplier: 'own', apply: true, dryRun: true })).toMatchObject({
      applied: 0,
    });
    expect((await upload(world, fileOf(`${orderId}LATER00,14,成功`))).differences).toMatchObject([
      { kind: 'missing-locally', outOrderId: 'N1' },
    ]);
    const failure = [fileOf(`${requestId},,失败`), { supplier: 'own', apply: true }];
    expect(await upload(world, ...failure)).toMatchObject({ applied: 0, differenceCount: 1 });
    await upload(world, fileOf(`${orderId}LATER00,14,失败`));
    expect(await upload(world, ...failure)).toMatchObject({ applied: 1 });
  });

  test("a replaced file takes with it what it showed, and what it cleared, on any other day's account", async () => {
    const world = await start({ suppliers: { juhe: { statement: { holdDays: 0 } } } });
    const [id] = await charge(world, 1);
    const other = { date: YESTERDAY };
    const [charged, refunded] = [`${id},49.5,成功`, `${id},49.5,已退款`];
    for (const [rows, query, kinds] of [
      [[charged], other, []],
      [[], other, []],
      [[charged, `${id},,处理中`], {}, []],
      [[charged], other, ['charged-twice']],
      [[], {}, []],
      [[], other, ['missing-in-statement']],
      [[charged, charged], {}, ['charged-twice']],
      [[refunded], other, []],
      [[], other, ['charged-twice']],
    ]) {
      expect(await upload(world, fileOf(...rows), { ...query, confirm: true })).toHaveProperty('matched');
      expect(await openKinds(world)).toEqual(kinds);
    }
  });

  test('two days that are reconciled at once lose none of their differences', async () => {
    const world = await start();
    const { statements, discrepancies } = await world.store();
    const strangers = (prefix, count) => fileOf(...times(count, (index) => `${prefix}${index},1,成功`));
    const long = upload(world, strangers('A', 12_000));
    await eventually(async () =>
      expect(await statements.current({ side: 'supplier', name: 'juhe' })).toHaveLength(1),
    );
    await upload(world, strangers('B', 5), { date: YESTERDAY });
    expect(await long).toMatchObject({ differenceCount: 12_000 });
    expect(await discrepancies.countOpen()).toBe(12_005);
  });

  test('more lines than a page, with repeats across its edge, are each counted once', async () => {
    const world = await start();
    const rows = times(2500, (index) => `X${String(index).padStart(4, '0')},1,成功`);
    expect(await upload(world, fileOf(...rows, rows[1999]))).toMatchObject({ differenceCount: 2500 });
    expect(await world.cliJson('discrepancies', 'export', join(world.folder, 'd.csv'))).toMatchObject({
      rows: 2500,
    });
  });
});

test('the job reads only from the statement folder, and by default takes yesterday', async () => {
  const world = await World.start({ timezone });
  mkdirSync(join(world.folder, 'statements'));
  world.write(`statements/own-${YESTERDAY}.csv`, fileOf('A,1,成功'));
  expect((await api(world, 'jobs/reconcile/run', { supplier: 'own' })).body).toMatchObject({
    differenceCount: 1,
  });
  expect((await api(world, 'jobs/reconcile/run', { supplier: 'own', file: '../budan.yaml' })).status).toBe(
    400,
  );
  expect((await api(world, 'jobs/reconcile/run', { supplier: 'onw' })).body.detail).toContain(
    'not configured',
  );
});
