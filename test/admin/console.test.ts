import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { formatTime } from '#src/lib/time/zoned-time.js';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK, raiseDiscrepancy } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import { describeInBrowser, openPage } from '../support/browser.ts';
import { confirm, follow, openConsole as open, press, shows } from '../support/console.ts';
import { launchBudan } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';
import { merged, orderNumber } from '../support/world.ts';

const HOSTILE = '<img src=x onerror=alert(1)><b>';

const start = () => Apps.start(merged(OPERATORS, QUICK_TO_PARK));

describeInBrowser('the console', () => {
  test('a support agent finds an order with one search and one click, sees text as text, and can change nothing', async () => {
    const { world } = await start();
    await world.place({ ...orderNumber(1), outOrderId: HOSTILE });
    await world.place(orderNumber(2));
    await world.expectCleanLedger();
    await raiseDiscrepancy(world, HOSTILE, HOSTILE);

    const page = await openPage(world.service.adminUrl);
    await page.getByLabel('Your operator token').fill('wrong');
    await press(page, 'Sign in');
    await shows(page.getByRole('alert'), 'That token is not known.');
    await page.getByLabel('Your operator token').fill('support-token ');
    await press(page, 'Sign in');
    await page.getByRole('searchbox').fill('+86 138 0000 0001');
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: HOSTILE }).waitFor();
    expect(await page.locator('tbody tr').count()).toBe(1);
    expect(await page.getByRole('checkbox').count()).toBe(0);
    await follow(page, HOSTILE);

    const main = page.getByRole('main');
    await shows(
      main,
      /13800000001 was charged, according to own[^]*Sent to own[^]*Told shop "Succeeded"[^]*<img src=x/,
    );
    await shows(main, formatTime((await world.order(HOSTILE)).receivedAt, 'Asia/Shanghai'));
    expect(await main.locator('img, button').count()).toBe(0);
    expect(page.complaints).toEqual([expect.stringContaining('401')]);
    expect(await page.context().cookies()).toEqual([]);
  });

  test('all that match are re-pushed, past the first page, and nothing else is', async () => {
    const { world } = await start();
    await parkOrders(
      world,
      times(60, (index) => index + 10),
      'platform',
    );
    await parkOrders(world, [1], 'supplier');
    const page = await open(world);
    await follow(page, 'platform shop took no callback');
    expect(page.url()).not.toContain('lead-token');
    await follow(page, 'Older');
    await eventually(async () => expect(await page.locator('tbody tr').count()).toBe(10));
    await page.getByLabel('Take all that match').check();
    await press(page, 'Re-push');
    await confirm(page, '60 selected', '60 done, 0 refused, of 60');

    await eventually(() => expect(world.ledger.audit()).toMatchObject({ succeeded: 60, chargedTwice: [] }));
    expect((await world.order('N1')).story.join()).not.toContain('operator');
    expect((await world.order('N10')).history).toContainEqual(
      expect.objectContaining({ actor: 'lead', note: 'from the console' }),
    );
    expect(page.complaints).toEqual([]);
  });

  test('ticked orders are resolved, and one that would be refused is named first', async () => {
    const { world } = await start();
    await parkOrders(world, [1, 2], 'supplier');
    await parkOrders(world, [3], 'platform');
    const page = await open(world);
    await follow(page, 'Orders');
    await page.getByLabel('Parked').selectOption('Yes');
    await press(page, 'Search');
    await page.waitForURL(/parked=true/);
    for (const name of ['N1', 'N3'])
      await page
        .getByRole('row', { name: `Tick ${name} ` })
        .getByRole('checkbox')
        .check();
    await press(page, 'Resolve');
    await page.getByRole('radio', { name: /^Not charged/ }).check();
    await shows(page.getByRole('dialog'), /Left out:[^]*N3 it is already CHARGED/);
    await confirm(page, '1 selected', /1 done, 0 refused/);
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    for (const number of ['N2', 'N3']) expect(await world.order(number)).toMatchObject({ parked: true });
    expect(page.complaints).toEqual([]);
  });

  test('a page that is out of date, or a filter that was typed and not searched, acts on nothing', async () => {
    const { world } = await start();
    await parkOrders(world, [1], 'supplier');
    const page = await open(world);
    await follow(page, 'Orders');
    await page.getByLabel('Tick this page').check();
    await page.getByLabel('Order or account').fill('N9');
    expect(await page.getByRole('button', { name: 'Resolve' }).isDisabled()).toBe(true);
    await page.reload();
    await page.getByLabel('Tick this page').check();

    world.suppliers.own.script = ({ kind }) => (kind === 'charge' ? 'drop-request' : undefined);
    await world.cliJson(
      'orders',
      'resolve',
      'N1',
      '--as',
      'not-charged',
      '--note',
      'a colleague was quicker',
    );
    await world.until('N1', { parked: true });
    await press(page, 'Resolve');
    await page.getByRole('radio', { name: /^Failed/ }).check();
    await confirm(page, '1 selected', 'N1 it changed in the meantime');
    expect(await world.order('N1')).toMatchObject({ status: 'CHARGING' });
  });

  test('a stale Cancel does not refund the order that a colleague is topping up, and says who is', async () => {
    const { world } = await start();
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1));
    const page = await open(world, 'zh-CN');
    await follow(page, /^订单$/);
    await page.getByLabel('勾选本页').check();
    await api(world, 'orders/park', { outOrderId: 'N1', note: 'topping up by hand' });

    await press(page, '取消并退款');
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('备注').fill('买家要求');
    await press(dialog, '确认');
    await shows(dialog, 'N1 状态已变化：admin 已挂起（topping up by hand）');
    expect(await world.order('N1')).toMatchObject({ status: 'RECEIVED', parked: true });
  });

  test('a ticked order that no supplier took is resolved as charged only after a second confirmation', async () => {
    const { world } = await start();
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1));
    await api(world, 'orders/park', { outOrderId: 'N1', note: 'n' });
    const page = await open(world);
    await follow(page, 'Orders');
    const choose = async () => {
      await page.getByLabel('Tick this page').check();
      await press(page, 'Resolve');
      await page.getByRole('radio', { name: /^Charged/ }).check();
    };
    await choose();
    await confirm(page, '1 selected', /0 done, 1 refused[^]*N1 no supplier took it/);
    await choose();
    await page.getByLabel('topped up by other means').check();
    await confirm(page, '1 selected', '1 done, 0 refused');
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  });

  test('"all" with no filter re-runs no recorded call', async () => {
    const apps = await start();
    const call = { provider: 'bank', direction: 'out', operation: 'pay', durationMs: 5, error: 'no' };
    await apps.post('crm', '/record', { id: 'c1', topic: 'call', payload: [], ...call });
    const page = await open(apps.world);
    await follow(page, 'Recorded calls');
    await page.getByRole('link', { name: 'c1' }).waitFor();
    await page.getByLabel('Take all that match').check();
    await press(page, 'Re-push');
    await shows(page.getByRole('dialog'), 'or a filter');
    expect(await page.getByRole('button', { name: 'Confirm' }).isDisabled()).toBe(true);
  });

  test("resuming everything leaves a colleague's pause of one supplier", async () => {
    const { world } = await start();
    await api(world, 'pause', { supplier: 'juhe', note: 'charges twice' });
    await api(world, 'pause', { all: true });
    const page = await open(world);
    await press(page.getByRole('region', { name: 'How things stand' }), 'Resume everything');
    await press(page.getByRole('dialog'), 'Confirm');
    await page.getByRole('button', { name: 'Pause everything' }).waitFor();
    expect([...(await (await world.store()).destinations.pauses()).keys()]).toEqual(['supplier:juhe']);
  });

  test('a statement is uploaded and applied, and the summary is downloaded', async () => {
    const { world } = await start();
    await parkOrders(world, [1], 'supplier');
    const { requestId, receivedAt } = await world.order('N1');
    const page = await open(world);
    await follow(page, 'Books');
    await page.getByLabel('Supplier or platform').selectOption('supplier:own');
    await page.getByLabel('Day', { exact: true }).fill(formatTime(receivedAt, 'Asia/Shanghai', 'YYYY-MM-DD'));
    const buffer = Buffer.from(`商户订单号,金额,状态\n${requestId},14.50,成功\n${HOSTILE},1,成功\n`);
    await page.getByLabel('File').setInputFiles({ name: '账单.csv', mimeType: 'text/csv', buffer });
    await page.getByLabel('Settle open orders').check();
    await press(page, 'Reconcile');
    await shows(page.getByRole('main'), /Settled 1 .*Different 1[^]*Not in our books\s+<img src=x/);
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });

    const [download] = await Promise.all([
      page.waitForEvent('download'),
      press(page.getByRole('region', { name: 'Summary' }), 'Export csv'),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toContain(',shop,own,vip,1,1,0,0,15,14.5,0.5,0');
    expect(page.complaints).toEqual([]);
  });

  test('a statement is fetched from its supplier', async () => {
    const { world } = await start();
    await world.place(orderNumber(1, 'phone'));
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    const [{ bookedAt }] = world.suppliers.juhe.bookings.values();
    const page = await open(world);
    await follow(page, 'Books');
    await page.getByLabel('Supplier or platform').selectOption('supplier:juhe');
    await page.getByLabel('Day', { exact: true }).fill(formatTime(bookedAt, 'Asia/Shanghai', 'YYYY-MM-DD'));
    await page.getByLabel('Fetch from the supplier').check();
    await press(page, 'Reconcile');
    await shows(page.getByRole('main'), /Matched 1 /);
    expect(page.complaints).toEqual([]);
  });

  test('a job runs dry, then for real, with long numbers intact, and both runs are listed', async () => {
    const { world } = await start();
    await parkOrders(world, [1], 'platform');
    const page = await open(world);
    await follow(page, 'Jobs');
    await page.getByLabel('Parameters').fill('{"stauts": 1}');
    await press(page, 'Run');
    await shows(page.getByRole('alert'), 'stauts is not a known name');
    await page
      .getByLabel('Parameters')
      .fill('{"outOrderId": ["N1", 9007199254740993], "includeParked": true, "dryRun": false}');
    await press(page, 'Dry run');
    await shows(page.getByRole('status'), /Dry run.*Selected 1 · Finished 0.*\nNot found: 9007199254740993/);
    await press(page, 'Run');
    await shows(page.getByRole('status'), /^Selected 1 · Finished 1/);
    await shows(page.getByRole('table'), /lead[^]*Finished 1[^]*lead[^]*"dryRun":true/);
    await world.expectCleanLedger();
  });

  test('in Chinese, a supplier is paused, a message resent, a call re-pushed and a discrepancy closed', async () => {
    const apps = await start();
    const { world } = apps;
    await parkOrders(world, [1], 'platform');
    await raiseDiscrepancy(world, 'N1');
    await apps.park('m1');
    await apps.post(
      'crm',
      '/record',
      '{"id":"c1","topic":"call","payload":[9007199254740993],"provider":"bank","direction":"out","operation":"pay","durationMs":5,"error":"no"}',
    );
    const page = await open(world, 'zh-CN');
    const dialog = page.getByRole('dialog');

    const row = page.getByRole('row').filter({ hasText: 'juhe' });
    await press(row, '暂停');
    await press(dialog, '确认');
    await shows(row, /已暂停\s+lead/);
    await follow(page, '应用 crm 未确认');
    await page.getByLabel('勾选本页').check();
    await press(page, '重发');
    await press(dialog, '确认');
    await shows(dialog, '完成 1 条');
    await press(dialog, '关闭');
    await apps.until({}, { id: 'm1', state: 'waiting' }, { id: 'c1', state: 'parked' });

    await follow(page, '调用记录');
    await follow(page, 'c1');
    await shows(page.locator('pre'), '9007199254740993');
    await press(page, '重推');
    await press(dialog, '确认');
    await press(dialog, '关闭');
    await apps.until('c1', { state: 'waiting' });

    await follow(page, '差异');
    await press(page, '关闭');
    await dialog.getByLabel('备注').fill('已退款');
    await press(dialog, '确认');
    await shows(page.getByRole('main'), '没有差异。');
    await press(page, 'English');
    await shows(page.getByRole('heading'), 'Discrepancies');
    expect(page.complaints).toEqual([]);
  });

  test("the demo's link opens on its data, with work to practise on", async () => {
    const demo = launchBudan(['demo', '--keep']);
    const page = await openPage(
      await eventually(() => /http\S+#token=\w+/.exec(demo.output.stdout)[0], 80_000),
    );
    await shows(
      page.getByRole('region', { name: 'Waiting for a person' }),
      /jisu does not know the request[^]*took no callback[^]*app crm[^]*open discrepancies/,
    );
    await shows(page.getByRole('region', { name: 'Orders', exact: true }), /^Orders\s+\d{2,}/);
    expect(await page.locator('canvas').count()).toBe(3);
    expect(page.complaints).toEqual([]);
    demo.child.kill('SIGINT');
    expect(await demo.ended).toMatchObject({ code: 0, stderr: '' });
  }, 120_000);
});
