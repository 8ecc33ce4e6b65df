import { expect, test } from '@jest/globals';
import { OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { newSqliteDatabase } from '../support/databases.ts';
import { charge, fileOf, openKinds, startOn, TODAY, upload } from '../support/statements.ts';
import { times } from '../support/waiting.ts';

async function choose(page, party, text) {
  const form = page.getByRole('region', { name: /^(Reconcile a|对账$)/ });
  await form.getByRole('combobox').selectOption(party);
  await form.locator('[name=date]').fill(TODAY);
  await form
    .locator('[type=file]')
    .setInputFiles({ name: '账单.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });
  return form;
}

describeInBrowser('statements in the console', () => {
  test('a wrong file asks first, in Chinese, and can be withdrawn once it is confirmed', async () => {
    const world = await startOn(newSqliteDatabase, OPERATORS);
    const [id] = await charge(world, 1);
    await upload(world, fileOf(`${id},50.00,成功`));
    const page = await openConsole(world, 'zh-CN');
    await follow(page, '账务');
    const [list, dialog] = [
      page.getByRole('region', { name: '账单', exact: true }),
      page.getByRole('dialog'),
    ];

    await press(await choose(page, 'supplier:juhe', fileOf('STRANGER,1,成功')), '对账');
    await shows(dialog, new RegExp(`只有 0 笔是供应商 juhe .*替换 ${TODAY} 已有的 1 行明细`));
    expect(await openKinds(world)).toEqual(['amount-mismatch']);
    await press(dialog, '确认');
    await shows(list, /账单\.csv/);
    expect(await openKinds(world)).toEqual(['missing-locally']);

    await press(list, '撤回');
    await dialog.getByRole('textbox').fill('传错了');
    await press(dialog, '确认');
    await shows(list, /lead 已撤回：传错了/);
    expect(await openKinds(world)).toEqual([]);
  });

  test("a platform's bill shows its loss and its fees", async () => {
    const world = await startOn(newSqliteDatabase, OPERATORS);
    await charge(world, 1);
    const page = await openConsole(world);
    await follow(page, 'Books');
    const form = await choose(page, 'platform:shop', '订单号,金额,手续费\nN0,49.40,0.30');
    await press(form, 'Reconcile');
    await shows(form, /Fees\s+-¥0\.30[^]*Another amount\s+N0\s+-¥0\.40/);
  });

  test('a dry run with 1,200 differences gives the count, and all of them page by page', async () => {
    const world = await startOn(newSqliteDatabase, OPERATORS);
    const page = await openConsole(world);
    await follow(page, 'Books');
    const form = await choose(
      page,
      'supplier:juhe',
      fileOf(...times(1200, (index) => `X${1000 + index},1,成功`)),
    );
    await press(form, 'Dry run');
    await shows(form, /Different 1,200[^]*X1099[^]*1–100 of 1,200/);
    for (let turns = 0; turns < 11; turns++) await press(form, 'Next');
    await shows(form, /X2199[^]*1,101–1,200 of 1,200/);
    expect(await openKinds(world)).toEqual([]);
  });
});
