import { expect, test } from '@jest/globals';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { openConsole, press, shows } from '../support/console.ts';
import { times } from '../support/waiting.ts';
import { merged, orderNumber, World } from '../support/world.ts';

/** The Cancel dialog, with its note, over all of these waiting orders. */
async function aboutToCancel(count: number) {
  const world = await World.start(OPERATORS);
  await api(world, 'pause', { supplier: 'own' });
  await Promise.all(times(count, (index) => world.place(orderNumber(index))));
  const page = await openConsole(world, 'zh-CN');
  await page.goto(`${world.service.adminUrl}/#/orders?platform=shop`);
  await page.getByLabel('选择全部匹配项').check();
  await press(page, '取消并退款');
  const dialog = page.getByRole('dialog');
  await shows(dialog, `将处理 ${count} 条`);
  await dialog.getByLabel('备注').fill('买家要求');
  const cancelled = async () =>
    (await world.orders({ statuses: ['FAILED', 'FAILED_NOTIFIED'] })).map(({ outOrderId }) => outOrderId);
  return { world, page, dialog, cancelled };
}

describeInBrowser('an action on many orders', () => {
  test.each(['Stop', 'Escape'])(
    '%s gives the final count, with the batch that was in flight',
    async (how) => {
      const { page, dialog, cancelled } = await aboutToCancel(30);
      const held = new Promise((resolve) => void page.route('**/orders/cancel', resolve));
      await press(dialog, '确认');
      const batch = await held;
      await (how === 'Stop' ? press(dialog, '停止') : page.keyboard.press('Escape'));
      await shows(dialog, '正在等待以下 25 条的结果');
      for (let again = 0; again < 2; again++) {
        await page.keyboard.press('Escape');
        await dialog.waitFor();
      }
      await batch.continue();

      await shows(dialog.getByRole('status'), /^共 30 条：完成 25 条，拒绝 0 条。已停止，5 条未处理。$/);
      expect(await cancelled()).toHaveLength(25);
    },
  );

  test.each([
    ['is lost', (route) => route.abort()],
    ["is a proxy's time-out", (route) => route.fulfill({ status: 504, body: 'Gateway Timeout' })],
  ])('a batch whose answer %s may have been done, and its orders are named', async (_, lose) => {
    const { page, dialog, cancelled } = await aboutToCancel(30);
    await page.route('**/orders/cancel', (route) => route.fetch().then(() => lose(route)));
    await press(dialog, '确认');

    await shows(dialog, /25 条结果不明。已停止，5 条未处理[^]*以下 25 条可能已经处理/);
    const named = (await dialog.locator('.names').innerText()).split(', ');
    expect(named.sort()).toEqual((await cancelled()).sort());
  });

  test('a request that is turned down leaves the form as it was', async () => {
    const { page, dialog, cancelled } = await aboutToCancel(1);
    const turnDown = (route) => route.continue({ postData: { ...route.request().postDataJSON(), note: '' } });
    await page.route('**/orders/cancel', turnDown, { times: 1 });
    await press(dialog, '确认');
    await dialog.getByRole('alert').waitFor();
    await shows(dialog, '将处理 1 条');
    expect(await cancelled()).toEqual([]);
  });

  test('a blank note is asked for, and the selection is kept', async () => {
    const { dialog } = await aboutToCancel(2);
    for (const blank of ['', ' \u3000']) {
      await dialog.getByLabel('备注').fill(blank);
      await press(dialog, '确认');
      await shows(dialog, /请填写备注[^]*将处理 2 条/);
    }
    await dialog.getByLabel('备注').fill('买家要求');
    await press(dialog, '确认');
    await shows(dialog, '完成 2 条');
  });

  test('a refusal names its box, and the form comes back with its note and the orders that are left', async () => {
    const { world, page, dialog } = await aboutToCancel(1);
    await press(dialog, '返回');
    await api(world, 'orders/park', { outOrderId: 'N0', note: '核实' });
    await page.goto(`${world.service.adminUrl}/#/orders/${(await world.order('N0')).orderId}`);
    await shows(page.getByRole('heading', { level: 1 }), 'N0');
    await press(page, '人工处理');
    await dialog.getByRole('radio', { name: /^已充值/ }).check();
    await dialog.getByLabel('备注').fill('线下已充');
    await press(dialog, '确认');
    await shows(dialog, '请勾选“包括没有供应商受理的订单”');
    await press(dialog, '返回修改');
    expect(await dialog.getByLabel('备注').inputValue()).toBe('线下已充');
    await dialog.getByLabel('包括没有供应商受理的订单').check();
    await press(dialog, '确认');
    await shows(dialog, '完成 1 条');
  });

  test.each(['选择全部匹配项', /N1/])(
    'the count leaves out what a resolution does not fit, picked by %s',
    async (box) => {
      const world = await World.start(merged(OPERATORS, QUICK_TO_PARK));
      await parkOrders(world, [1], 'platform');
      const page = await openConsole(world, 'zh-CN');
      await page.goto(`${world.service.adminUrl}/#/orders?parked=true`);
      const holder =
        typeof box === 'string'
          ? page.getByLabel(box)
          : page.getByRole('row', { name: box }).getByRole('checkbox');
      await holder.check();
      await press(page, '人工处理');
      const dialog = page.getByRole('dialog');
      await dialog.getByRole('radio', { name: /^失败/ }).check();
      await shows(dialog, '将处理 0 条');
      await dialog.getByRole('radio', { name: /^已通知/ }).check();
      await shows(dialog, '将处理 1 条');
    },
  );

  test('an action that would take none of the orders that match says why', async () => {
    const { world, page, dialog } = await aboutToCancel(1);
    await press(dialog, '返回');
    await press(page, '人工处理');
    await dialog.getByRole('radio', { name: /^失败/ }).check();
    await shows(dialog, '将处理 0 条。 只处理已挂起的订单');
    await press(dialog, '返回');

    await api(world, 'orders/park', { outOrderId: 'N0', note: '手工补充' });
    await press(page, '重推');
    await shows(dialog, /将处理 0 条.*人工挂起的订单不在其中，如需处理请逐条勾选/);
  });
});
