import { expect, test } from '@jest/globals';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { CARD_SETTINGS, orderCards, secretsOf, stock } from '../support/card-stock.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { merged, orderNumber, World } from '../support/world.ts';

const start = () => World.start(merged(CARD_SETTINGS, OPERATORS));
const csv = (text: string) => ({ name: 'file.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });

async function openOrders(world) {
  const page = await openConsole(world, 'zh-CN');
  await follow(page, /^订单$/);
  return { page, main: page.getByRole('main') };
}

async function reverse(world, outOrderId: string) {
  await world.until(outOrderId, { status: 'CHARGED_NOTIFIED' });
  world.suppliers.own.script = ({ kind }) => (kind === 'query' ? 'server-error' : undefined);
  expect((await api(world, 'orders/reverse', { outOrderId, note: '来电' })).body).toMatchObject({ done: 1 });
}

describeInBrowser("an order's page", () => {
  test('a reversed order says that the buyer has nothing and what to do, with nothing green', async () => {
    const world = await start();
    await world.place(orderNumber(1));
    await reverse(world, 'N1');
    const { page, main } = await openOrders(world);
    await shows(page.locator('tbody tr'), /已冲正\s+买家未到账。请重新充值，或给买家退款后登记。/);
    expect(await main.locator('.good').count()).toBe(0);

    await follow(page, 'N1');
    await shows(main, /13800000001 未到账。请重新充值[^]*下一步\s+请重新充值/);
    expect(await main.locator('.good').count()).toBe(0);

    await api(world, 'orders/charge-again', { outOrderId: 'N1', note: '补', notRefunded: true });
    await shows(main.locator('.banner.good'), '该订单已到账');
  });

  test('an order for cards never speaks of a top-up', async () => {
    const world = await start();
    await api(world, 'pause', { platform: 'shop' });
    await stock(world, ['SECOND']);
    await orderCards(world, 'C');
    await world.until('C', { status: 'CHARGED' });
    const { page, main } = await openOrders(world);
    await shows(page.getByRole('table'), '已取卡，待通知');

    await follow(page, /^C$/);
    await shows(main, /已从 shelf 取得卡密[^]*向 shelf 取卡\s+已出卡/);
    expect(await main.innerText()).not.toContain('充值');
  });

  test('orders are imported, and one that was delivered long ago is given its cards', async () => {
    const world = await start();
    const { page, main } = await openOrders(world);
    await press(page, '导入订单');
    const dialog = page.getByRole('dialog');
    await dialog
      .locator('[type=file]')
      .setInputFiles(csv('outOrderId,status,product,account\nOLD,CHARGED_NOTIFIED,gift,'));
    await dialog.getByRole('combobox').selectOption('shop');
    await press(dialog, '试运行');
    await shows(dialog.getByRole('status'), /^试运行.*导入 1 条/);
    expect(await world.orders()).toEqual([]);
    await press(dialog, '导入');
    await shows(dialog.getByRole('status'), /^导入 1 条/);
    await press(dialog, '关闭');

    await follow(page, 'OLD');
    await shows(main.locator('.banner.warn'), '没有卡密');
    await main.locator('[type=file]').setInputFiles(csv('卡密\nSOLD-BEFORE'));
    await main.getByLabel('备注').fill('旧系统');
    await press(main, '补录卡密');
    await shows(main.locator('.banner.large.good'), '取得卡密');
    expect(await secretsOf(world, 'OLD')).toEqual(['SOLD-BEFORE']);
    expect((await world.order('OLD')).history[0]).toMatchObject({ actor: 'lead' });
    expect(page.complaints).toEqual([]);
  });
});
