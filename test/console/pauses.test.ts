import { test } from '@jest/globals';
import { api, OPERATORS, raiseDiscrepancy } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { orderNumber, World } from '../support/world.ts';

describeInBrowser('a pause', () => {
  test('is named and ended at the top of the overview, and explained for its kind', async () => {
    const world = await World.start(OPERATORS);
    await api(world, 'pause', { supplier: 'juhe', carrier: 'mobile' });
    await api(world, 'pause', { all: true });
    const page = await openConsole(world, 'zh-CN');
    const [top, dialog] = [page.getByRole('region', { name: '当前状况' }), page.getByRole('dialog')];
    await press(top, '全部恢复');
    await shows(dialog, /^全部恢复\s+恢复充值、查询、回调和投递/);
    await press(dialog, '确认');
    await shows(top, '供应商 juhe 已部分暂停：移动。');
    await press(top, '恢复 juhe 移动');
    await press(dialog, '确认');
    await shows(top, '一切正常。');
    await press(page.getByRole('row').filter({ hasText: 'shop 平台' }), '暂停');
    await shows(dialog, '暂缓向该平台发送回调');
  });

  test("shows beside the success rate and on a waiting order's page, as a discrepancy does", async () => {
    const world = await World.start(OPERATORS);
    await api(world, 'pause', { supplier: 'own' });
    await api(world, 'pause', { platform: 'shop' });
    await world.place(orderNumber(1));
    const page = await openConsole(world, 'zh-CN');
    const main = page.getByRole('main');
    await shows(main, /已完结订单成功率\s*另有 1 笔在等待/);
    await follow(page, /^订单$/);
    await follow(main, 'N1');
    await shows(main, /own 已暂停，该订单在等待恢复。/);
    await api(world, 'resume', { supplier: 'own' });
    await shows(main, '平台 shop 已暂停，该订单在等待恢复。');
    await raiseDiscrepancy(world, 'N1');
    await shows(main, '有未关闭的差异：');
  });
});
