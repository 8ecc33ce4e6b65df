import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { dayOf } from '#src/lib/time/zoned-time.js';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { booksOf } from '../support/month.ts';
import { times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

async function download(page, within, button) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(within, button)]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') };
}

describeInBrowser('the books in the console', () => {
  test('exports follow the dates and filters on screen, in Chinese, and a day leads to its discrepancies', async () => {
    const world = await World.start(OPERATORS);
    const books = await booksOf(world);
    await books.orders(
      'A,2026-03-01 10:00,10,10.4,own',
      'B,2026-03-02 10:00,10,,own',
      'C,2026-04-01 10:00,10,9,own',
    );
    await books.statement({ supplier: 'own', days: ['2026-03-01'] });
    await books.discrepancies(
      { supplier: 'own', requestId: 'R-FIRST', amountFen: -40 },
      { supplier: 'own', requestId: 'R-SECOND', amountFen: 40, at: '2026-03-02T12:00' },
    );
    const page = await openConsole(world, 'zh-CN');
    const region = (name) => page.getByRole('region', { name, exact: true });
    await follow(page, '账务');
    await region('期间').getByLabel('开始日期').fill('2026-03-01');
    await region('期间').getByLabel('结束日期').fill('2026-03-31');

    expect(await download(page, region('汇总'), '导出 csv')).toEqual({
      name: 'summary-2026-03-01-to-2026-03-31.csv',
      text: expect.stringMatching(
        /^\uFEFF期间,平台,[^]*合计 2026-03-01 至 2026-03-31,,,,2,2,0,0,20,10.4,-0.4,1/,
      ),
    });
    await press(region('期间'), '查询');
    await shows(region('汇总'), /¥10\.00\s+未知\s+未知[^]*合计[^]*¥20\.00\s+¥10\.40\s+-¥0\.40/);
    await shows(region('对账进度'), /未解释金额\s+¥0\.80[^]*2026-03-01\s+有差异[^]*2026-03-02\s+未对账/);

    await follow(region('对账进度'), '有差异');
    await shows(page.getByRole('main'), /1 条差异 · 损失 ¥0\.40[^]*-¥0\.40\s+R-FIRST/);
    await page.getByLabel('结束日期').fill('2026-03-02');
    expect(await download(page, page, '导出 csv')).toEqual({
      name: 'discrepancies-2026-03-01-to-2026-03-02.csv',
      text: expect.stringContaining('金额不一致,own,R-SECOND'),
    });

    await follow(page, '订单');
    await page.getByLabel('开始时间').fill('2026-04-01T00:00');
    await page.getByLabel('供应商').selectOption('own');
    const orders = await download(page, page, '导出 csv');
    expect(orders.text.match(/^shop,\w/gm)).toEqual(['shop,C']);
    expect(await page.getByLabel('供应商').inputValue()).toBe('own');
    expect(page.complaints).toEqual([]);
  });

  test('the figures follow a statement as soon as it is reconciled or withdrawn', async () => {
    const world = await World.start(OPERATORS);
    await world.place(orderNumber(1));
    const { requestId, requestSentAt } = await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    const page = await openConsole(world);
    await follow(page, 'Books');
    const days = page.getByRole('region', { name: 'Reconciled days' });
    await shows(days, /Not reconciled[^]*Not reconciled/);

    const form = page.locator('form', { has: page.locator('input[type=file]') });
    await form.getByRole('combobox').selectOption('supplier:own');
    await form.getByLabel('Day', { exact: true }).fill(dayOf(requestSentAt, 'Asia/Shanghai'));
    const buffer = Buffer.from(`requestId,status,amountYuan\n${requestId},charged,49.90\n`);
    await form.locator('input[type=file]').setInputFiles({ name: 'own.csv', mimeType: 'text/csv', buffer });
    await press(form, 'Reconcile');

    await shows(days, /Open discrepancies\s+1\s+Unexplained\s+¥0\.40/);

    await press(page, 'Withdraw');
    await page.getByRole('dialog').getByLabel('Note').fill('the wrong file');
    await press(page.getByRole('dialog'), 'Confirm');
    await shows(days, /Open discrepancies\s+0[^]*Not reconciled[^]*Not reconciled/);
  });

  test('discrepancies are paged, and closed by ticks or by a filter, but never one that was not counted', async () => {
    const world = await World.start(OPERATORS);
    const books = await booksOf(world);
    await books.discrepancies(
      ...times(60, (place) => ({
        id: `d${100 + place}`,
        supplier: 'own',
        requestId: `R${place}`,
        amountFen: -10,
      })),
      { id: 'a', supplier: 'juhe', requestId: 'OF-JUHE' },
    );
    const page = await openConsole(world);
    const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')];
    await follow(page, 'Discrepancies');
    await shows(main, '61 discrepancies · losses ¥6.00 · 1 of unknown amount');
    await follow(page, 'Older');
    await shows(main, /unknown\s+OF-JUHE/);
    expect(await page.locator('tbody tr').count()).toBe(11);

    for (const place of [0, 1]) await page.getByLabel('Tick', { exact: true }).nth(place).check();
    await press(page, 'Close the ticked');
    await shows(dialog, /R9 · own · Another amount\s+R8 [^]*This closes 2 discrepancies · losses ¥0\.20/);
    await dialog.getByLabel('Note').fill('agreed');
    await press(dialog, 'Confirm');
    await shows(main, '59 discrepancies');

    await page.getByLabel('Supplier').selectOption('own');
    await shows(main, 'Press Search first.');
    await press(page, 'Search');
    await shows(main, '58 discrepancies');
    await press(page, 'Close all that match');
    await shows(dialog, /Supplier: own\s+This closes 58 discrepancies · losses ¥5\.80/);
    await books.discrepancies({ supplier: 'own', amountFen: -5000 });
    await dialog.getByLabel('Note').fill('agreed');
    await press(dialog, 'Confirm');
    await shows(dialog, /This closes 59 discrepancies · losses ¥55\.80[^]*nothing was closed/);
    await press(dialog, 'Confirm');
    await shows(main, 'Nothing matches.');
    expect((await api(world, 'discrepancies')).body).toMatchObject([{ id: 'a' }]);
  });
});
