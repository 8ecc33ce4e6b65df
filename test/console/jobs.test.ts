import { expect, test } from '@jest/globals';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { cannedServer } from '../support/canned-server.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { times } from '../support/waiting.ts';
import { merged, WITH_DOUYIN, World } from '../support/world.ts';

async function run(page, job, [label, button] = ['Job', 'Run']) {
  await page.getByRole('combobox', { name: label }).selectOption(job);
  await press(page, button);
  return page.locator('main .banner');
}

describeEachDatabase('job runs', (newDatabase) => {
  test('are paged by the id of the last one seen', async () => {
    const world = await World.start({ database: await newDatabase() });
    for (const limit of [1, 2, 3]) await world.runJob({ limit });
    const all = (await api(world, 'job-runs')).body;
    expect(all).toHaveLength(3);
    expect((await api(world, `job-runs?limit=1&before=${all[0].id}`)).body).toEqual([all[1]]);
    expect((await api(world, `job-runs?before=${all[2].id}`)).body).toEqual([]);
  });
});

describeInBrowser('the jobs page', () => {
  test('a balance that could not be checked is a failure, in words', async () => {
    const world = await World.start(OPERATORS);
    world.suppliers.juhe.script = () => 'server-error';
    const page = await openConsole(world, 'zh-CN');
    await follow(page, '任务');
    const report = await run(page, 'check-balances', ['任务', '运行']);
    await shows(report, /^juhe：余额查询失败：HTTP 502.*\nfulu：余额 ¥100,000,000\.00/);
    expect(await report.getAttribute('class')).toMatch(/\bbad\b/);
    await shows(page.getByRole('table'), /失败\s+juhe：余额查询失败/);
  });

  test("each job's report is in words", async () => {
    const alerts = { webhookUrl: (await cannedServer('', 204)).url };
    const world = await World.start({ ...merged(OPERATORS, WITH_DOUYIN), alerts, statementFolder: '.' });
    const page = await openConsole(world);
    await follow(page, 'Jobs');
    await shows(await run(page, 'retry-messages'), /^Selected 0 · Finished 0/);
    await shows(await run(page, 'renew-tokens'), /dy: .*it expires at \d{4}-/);
    await shows(await run(page, 'send-alerts'), /^No alert was due\.$/);
    await shows(await run(page, 'retention'), /^Job runs removed 0 · Messages removed 0/);
    world.write('own.csv', '商户订单号,金额,状态\nR1,14.50,成功\n');
    await page.getByLabel('Parameters').fill('{"supplier": "own", "file": "own.csv", "confirm": true}');
    await shows(await run(page, 'reconcile'), /^Matched 0 [^{}]*Different \d[^{}]*$/);
    await page.getByLabel('Parameters').fill('{supplier');
    await press(page, 'Run');
    await shows(page.getByRole('alert'), 'The parameters are not valid JSON.');
  });

  test('the oldest run is reached by paging, and is whole', async () => {
    const world = await World.start(OPERATORS);
    const outOrderId = times(60, (index) => `missing-${index}`);
    await world.runJob({ outOrderId });
    await Promise.all(times(50, () => world.runJob()));
    const page = await openConsole(world);
    await follow(page, 'Jobs');
    await follow(page, 'Older');
    await shows(page.getByRole('table'), JSON.stringify({ outOrderId }));
    await shows(page.getByRole('table'), `Not found: ${outOrderId.join(', ')}`);
    expect(await page.locator('tbody tr').count()).toBe(1);
    expect(await page.getByRole('link', { name: 'Older' }).count()).toBe(0);
  });
});
