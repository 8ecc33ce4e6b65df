import { expect, test } from '@jest/globals';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK, raiseDiscrepancy } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { eventually, times } from '../support/waiting.ts';
import { merged, orderNumber, World } from '../support/world.ts';

const PHONE = { width: 390, height: 664 };

const start = (settings = {}) => World.start(merged(OPERATORS, settings));
const rowOf = (page, name) => page.getByRole('row').filter({ hasText: name }).first();
const standingOf = (page) => page.getByRole('region', { name: /How things stand|当前状况/ });

describeInBrowser('the overview', () => {
  test('a supplier that runs dry is marked until it is topped up, though it answers queries', async () => {
    const world = await start();
    const { juhe } = world.suppliers;
    juhe.pendingMs = 600_000;
    await world.place(orderNumber(1, 'phone'));
    await world.until('N1', { status: 'CHARGING' });
    await eventually(() => expect(juhe.bookings.size).toBe(1));
    juhe.balanceFen = 0;
    await world.place(orderNumber(2, 'phone'));
    const page = await openConsole(world, 'zh-CN');
    await shows(rowOf(page, 'juhe'), /已熔断\s*余额耗尽[^]*当前账户可用余额不足/);

    const count = (wanted) => juhe.calls.filter(({ kind }) => kind === wanted).length;
    const [charges, queries] = [count('charge'), count('query')];
    while (count('charge') < charges + 5 || count('query') < queries + 5) {
      const { destinations } = (await api(world, 'status')).body;
      expect(destinations.find(({ destination }) => destination === 'supplier:juhe').breaker).toBe('open');
      expect(await page.getByRole('main').innerText()).not.toMatch(/已恢复|正常。/);
    }
    expect(await rowOf(page, 'juhe').locator('.good').count()).toBe(0);

    juhe.balanceFen = 100_000;
    await shows(rowOf(page, 'juhe'), /正常\s*已恢复/);
    await shows(standingOf(page), /供应商 juhe 在最近十分钟内曾熔断。/);
  });

  test("a paused supplier's top-up shows by itself, with the figure's age", async () => {
    const world = await start({ jobs: { 'check-balances': { every: '100ms' } } });
    world.suppliers.juhe.balanceFen = 0;
    const page = await openConsole(world);
    const row = rowOf(page, 'juhe');
    await shows(row, 'Empty');
    await press(page, 'Pause juhe');
    await press(page.getByRole('dialog'), 'Confirm');
    await shows(standingOf(page), 'Supplier juhe is paused.');
    await world.place(orderNumber(1, 'either'));
    await world.until('N1', { supplier: 'jisu' });

    world.suppliers.juhe.balanceFen = 500_000;
    await shows(row, /Paused[^]*5,000\.00\s+\d+ s ago/);
    expect(await row.innerText()).not.toContain('Empty');
  });

  test('Refresh asks for a balance at once, and says so if that fails', async () => {
    const world = await start({ jobs: { 'check-balances': 'off' } });
    await api(world, 'jobs/check-balances/run', {});
    const row = rowOf(await openConsole(world), 'juhe');
    world.suppliers.juhe.balanceFen = 123_400;
    await press(row, 'Refresh');
    await shows(row, '1,234.00');
    world.suppliers.juhe.script = () => 'server-error';
    await press(row, 'Refresh');
    await shows(row.getByRole('alert'), 'the balance could not be checked');
  });

  test('with no webhook, it still tells of a supplier whose requests fail', async () => {
    const world = await start({ jobs: { 'send-alerts': { every: '50ms' } } });
    const page = await openConsole(world);
    await shows(standingOf(page), 'All is well.');
    world.suppliers.juhe.script = ({ kind }) => (kind === 'charge' ? 'decline' : undefined);
    await Promise.all(times(5, (serial) => world.place(orderNumber(serial, 'either'))));
    await shows(standingOf(page), /^5 of 5 requests to supplier juhe were declined/);
    await shows(rowOf(page, 'juhe'), 'Many failures');
  });

  test('repeating a search in the top box shows the new state', async () => {
    const world = await start();
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1));
    const page = await openConsole(world);
    await page.getByRole('searchbox').fill('N1');
    await page.keyboard.press('Enter');
    await shows(rowOf(page, 'N1'), 'Received');
    await api(world, 'resume', { supplier: 'own' });
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    await page.getByRole('searchbox').press('Enter');
    await shows(rowOf(page, 'N1'), 'Succeeded');
  });

  test.each([
    ['en-US', 'Pause juhe', 'of supplier juhe has opened'],
    ['zh-CN', '暂停 juhe', '供应商 juhe 已熔断'],
  ])(
    'on a phone in %s, the trouble and its Pause are in view, and no page scrolls sideways',
    async (locale, pause, words) => {
      const world = await start(QUICK_TO_PARK);
      await parkOrders(world, [1], 'platform');
      await raiseDiscrepancy(world, 'N1');
      world.suppliers.juhe.balanceFen = 0;
      await world.place(orderNumber(2, 'phone'));
      await api(world, 'jobs/check-balances/run', {});
      const page = await openConsole(world, locale);
      await page.setViewportSize(PHONE);
      await shows(standingOf(page), words);

      expect((await page.getByRole('banner').boundingBox()).height).toBeLessThan(100);
      const button = await page.getByRole('button', { name: pause }).boundingBox();
      expect(button.y + button.height).toBeLessThan(PHONE.height / 2);
      expect(button.x + button.width).toBeLessThan(PHONE.width);

      await follow(standingOf(page), /Open|查看/);
      await shows(page.getByRole('table'), 'N1');
      const pages = await page.locator('.top nav a').evaluateAll((links) => links.map(({ href }) => href));
      const { orderId } = await world.order('N1');
      for (const url of [...pages, `${pages[1]}/${orderId}`]) {
        await page.goto('about:blank');
        await page.goto(url);
        await page.getByRole('heading', { level: 1 }).waitFor();
        await eventually(async () => expect(await page.getByText(/^(Loading|加载中)…$/).count()).toBe(0));
        expect([url, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
          url,
          PHONE.width,
        ]);
      }
    },
  );
});
