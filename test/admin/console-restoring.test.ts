import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { formatTime } from '#src/lib/time/zoned-time.js';
import { api, OPERATORS, QUICK_TO_PARK } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { confirm, follow, openConsole, press, shows } from '../support/console.ts';
import { putFileBack, snapshot } from '../support/snapshots.ts';
import { jdOrder, merged, orderNumber, World } from '../support/world.ts';

const start = () => World.start(merged(OPERATORS, { ...QUICK_TO_PARK, stateFolder: 'state' }));
const tick = (page, name) => page.getByRole('row').filter({ hasText: name }).getByRole('checkbox').check();
const choose = (page, name) => page.getByRole('radio', { name }).check();

/** N1 and N2 wait in the copy, and were charged after it was taken. An operator holds N3, which never was. */
async function restoredWorld() {
  const world = await start();
  await api(world, 'pause', { supplier: 'own' });
  for (const serial of [1, 2, 3]) await world.place(orderNumber(serial));
  await api(world, 'orders/park', { outOrderId: 'N3', note: 'the buyer called' });
  const putBack = await snapshot(world.settings.database);

  await api(world, 'resume', { supplier: 'own' });
  for (const number of ['N1', 'N2']) await world.until(number, { status: 'CHARGED_NOTIFIED' });
  await world.stop();
  await putBack();
  await world.serve();
  await api(world, 'resume', { supplier: 'own' });
  return world;
}

describeInBrowser('the console, after a restore', () => {
  test('the banner leads through the recovery, and orders in doubt are resolved with none charged twice', async () => {
    const world = await restoredWorld();
    const page = await openConsole(world);
    const [banner, dialog] = [page.getByRole('alert'), page.getByRole('dialog')];
    await shows(banner, /gone back in time[^]*Import the orders/);
    await follow(page, 'Orders');
    await press(banner, 'Recover…');
    const { missingSince } = (await api(world, 'db/recover', { dryRun: true })).body;
    await shows(dialog, `since ${formatTime(missingSince, 'Asia/Shanghai')}`);
    await shows(dialog, /on the Orders page before you recover[^]*will be in doubt: 3\./);
    expect((await api(world, 'status')).body.databaseTrouble).toMatchObject({ kind: 'behind' });
    await confirm(page, 'will be in doubt', /Recovered.*Orders in doubt: 3\./);
    await banner.waitFor({ state: 'detached' });
    await shows(page.getByRole('row').filter({ hasText: 'N1' }), 'in doubt: the database was restored');
    expect((await world.order('N1')).history).toContainEqual(
      expect.objectContaining({ action: 'put in doubt', actor: 'lead', note: 'from the console' }),
    );

    await tick(page, 'N1');
    await press(page, 'Resolve');
    await choose(page, /^Charged/);
    await confirm(page, '1 selected', /0 done, 1 refused[^]*N1 it is in doubt/);
    await follow(page, 'Overview');
    await follow(page, 'in doubt: the database was restored');
    for (const number of ['N1', 'N2']) await tick(page, number);
    await press(page, 'Resolve');
    await choose(page, /^Charged/);
    await page.getByLabel('has not refunded').check();
    await confirm(page, '2 selected', '2 done, 0 refused');

    await follow(page, 'Orders');
    await follow(page, 'N3');
    await shows(page.getByRole('main'), 'may have forgotten a charge');
    await press(page, 'Resolve');
    await choose(page, /^Not charged/);
    await page.getByLabel('has not refunded').check();
    await confirm(page, '1 selected', '1 done, 0 refused');
    await world.place(orderNumber(4));
    await world.expectCleanLedger({ succeeded: 4 });
    expect(world.ledger.charges).toHaveLength(4);
    expect(page.complaints).toEqual([]);
  });

  test('in Chinese, the database is recovered, and an order in doubt is resolved but not cancelled', async () => {
    const world = await restoredWorld();
    const page = await openConsole(world, 'zh-CN');
    const dialog = page.getByRole('dialog');
    const finish = async (report) => {
      await dialog.getByLabel('备注').fill('<b>已核实');
      await press(dialog, '确认');
      await shows(dialog, report);
      await press(dialog, '关闭');
    };
    await shows(page.getByRole('alert'), '数据库已回退');
    await press(page, '执行恢复…');
    await shows(dialog, '3 笔未完成的订单将被标为存疑');
    await finish('3 笔订单已标为存疑');
    await follow(page, '存疑：数据库经过还原');
    await follow(page, 'N1');
    await shows(page.getByRole('main'), /可能丢失了该订单[^]*操作员 lead：标为存疑\s+<b>已核实/);

    await press(page, '取消并退款');
    await finish('订单存疑，可能已充值');
    await press(page, '人工处理');
    await choose(page, /^已充值/);
    await page.getByLabel('已核实平台没有退款').check();
    await finish('完成 1 条');
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    expect(world.ledger.audit()).toMatchObject({ succeeded: 2, chargedTwice: [], falselyReported: [] });
    expect(page.complaints).toEqual([]);
  });

  test('a support agent is warned on every page, is not told that nothing was charged, and cannot recover', async () => {
    const world = await restoredWorld();
    const page = await openConsole(world, 'en-US', 'support-token');
    for (const name of ['Jobs', 'Books', 'Orders', 'N1']) {
      await follow(page, name);
      await shows(page.getByRole('heading', { level: 1 }), name);
      await shows(page.getByRole('alert'), /gone back in time[^]*Tell an operator with full access/);
    }
    await shows(page.getByRole('main'), 'may have forgotten a charge');
    expect(await page.getByRole('main').innerText()).not.toContain('Nothing has been charged');
    expect(await page.getByRole('button', { name: 'Recover' }).count()).toBe(0);
    expect(page.complaints).toEqual([]);
  });

  test("a dialog that was open during a colleague's recovery does not put new orders in doubt", async () => {
    const world = await restoredWorld();
    const page = await openConsole(world);
    await press(page, 'Recover…');
    const dialog = page.getByRole('dialog');
    await shows(dialog, 'will be in doubt: 3.');
    await api(world, 'db/recover', { note: 'a colleague was quicker' });
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(4));

    await dialog.getByLabel('Note').fill('late');
    await press(dialog, 'Confirm');
    await shows(dialog, 'no longer waits to be recovered');
    await api(world, 'resume', { supplier: 'own' });
    await world.until('N4', { status: 'CHARGED_NOTIFIED' });
  });

  test('the recovery of a backup says that everything is still paused', async () => {
    const world = await start();
    const backup = join(world.folder, 'backup.db');
    await world.cliJson('db', 'backup', backup);
    await world.stop();
    putFileBack(backup, world.settings.database);
    const page = await openConsole(await world.serve());
    await shows(page.getByRole('alert'), 'The database is a backup');
    await press(page, 'Recover…');
    await confirm(page, 'will be in doubt: 0.', 'Everything is still paused');
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });

  test('a file that is removed under the service raises the banner on an open page, with no recovery on offer', async () => {
    const world = await start();
    const page = await openConsole(world, 'zh-CN');
    await follow(page, /^订单$/);
    await shows(page.getByRole('main'), '没有匹配的记录');
    rmSync(join(world.folder, 'budan.db'));
    await shows(page.getByRole('alert'), /数据库无法安全使用.*被删除或替换，请重启 budan/);
    expect(await page.getByRole('alert').getByRole('button').count()).toBe(0);
  });
});

describeInBrowser('the console, with orders that pay far too little', () => {
  test('a price is accepted for a ticked order, and never for all that match', async () => {
    const world = await start();
    const [first, second] = [jdOrder(1), jdOrder(2)];
    for (const order of [first, second]) await world.place({ ...order, priceFen: 1 }, world.platforms.jd2);
    await world.untilAll(2, { parked: true });
    const page = await openConsole(world);
    await follow(page, 'it pays less than half');
    await page.getByLabel('Take all that match').check();
    await press(page, 'Re-push');
    await shows(page.getByRole('dialog'), '2 selected');
    expect(await page.getByLabel('Accept the price').count()).toBe(0);
    await confirm(page, '2 selected', '0 done, 2 refused');

    await tick(page, first.outOrderId);
    await press(page, 'Re-push');
    await page.getByLabel('Accept the price').check();
    await confirm(page, '1 selected', '1 done, 0 refused');
    await world.until(first.outOrderId, { status: 'CHARGED_NOTIFIED' });
    expect(await world.order(second.outOrderId)).toMatchObject({ status: 'RECEIVED', parked: true });
    expect(world.ledger.charges).toMatchObject([{ account: first.account }]);

    await press(page, '中文');
    await follow(page, /^订单$/);
    await follow(page, first.outOrderId);
    await shows(page.getByRole('main'), /实付金额不足标价的一半[^]*操作员 lead：接受价格/);
    expect(page.complaints).toEqual([]);
  });
});
