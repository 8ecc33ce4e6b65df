import { expect, test } from '@jest/globals';
import { loadConfig } from '#src/app/config/load.js';
import { OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { follow, openConsole, shows } from '../support/console.ts';
import { World } from '../support/world.ts';

describeInBrowser('a tab that stays open', () => {
  test('takes the token of a link, and keeps it out of the history', async () => {
    const world = await World.start(OPERATORS);
    const page = await openConsole(world);
    await shows(page.getByRole('banner'), 'lead');
    await page.goto(`${world.service.adminUrl}/#token=support-token`);
    await shows(page.getByRole('banner'), 'support (read-only)');
    expect(await page.evaluate('navigation.entries().map(({ url }) => url).join()')).toMatch(
      /^(?!.*token).*#\//,
    );
  });

  test.each([
    ['no connection', (route) => route.abort()],
    ["a proxy's error page", (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' })],
  ])('stays signed in through a reload that meets %s, and recovers by itself', async (_, fail) => {
    const page = await openConsole(await World.start(OPERATORS));
    await follow(page, 'Jobs');
    await page.route('**/api/**', fail);
    await page.reload();
    await shows(page.getByRole('alert'), 'The service does not answer.');
    await page.unroute('**/api/**');
    await shows(page.getByRole('main'), 'Past runs');
  });

  test('says that its token was revoked, at once or on a reload', async () => {
    const world = await World.start(OPERATORS);
    const [open, reloaded] = [await openConsole(world), await openConsole(world)];
    for (const page of [open, reloaded]) await shows(page.getByRole('main'), 'All is well.');
    await reloaded.goto('about:blank');
    world.configure({ admin: { operators: { lead: undefined } } });
    await world.service.reload(() => loadConfig(world.configFile));
    await reloaded.goto(world.service.adminUrl);
    for (const page of [open, reloaded])
      await shows(page.getByRole('alert'), 'Your token is no longer valid');
  });

  test('marks what it shows as old while the service is down, and catches up afterwards', async () => {
    const world = await World.start(OPERATORS);
    const listen = new URL(world.service.adminUrl).host;
    const [overview, orders] = [await openConsole(world), await openConsole(world)];
    await shows(overview.getByRole('main'), 'All is well.');
    await follow(orders, 'Orders');
    await shows(orders.getByRole('main'), 'Nothing matches.');
    await world.stop();
    for (const page of [overview, orders])
      await shows(
        page.getByRole('alert'),
        /^Not current: nothing has been read since \d{4}-.*does not answer/,
      );
    expect(await overview.getByRole('main').innerText()).not.toContain('All is well.');
    await follow(orders, 'Messages');
    await shows(orders.getByRole('main'), 'does not answer');

    await world.configure({ admin: { listen } }).serve();
    await shows(overview.getByRole('main'), 'All is well.');
    await shows(orders.getByRole('main'), 'Nothing matches.');
    await overview.getByRole('alert').waitFor({ state: 'detached' });
  });

  test('does the same while the service hangs', async () => {
    const page = await openConsole(await World.start(OPERATORS));
    await shows(page.getByRole('main'), 'All is well.');
    await page.route('**/api/status', () => undefined);
    await page.getByRole('alert').filter({ hasText: 'Not current' }).waitFor();
    expect(await page.getByRole('main').innerText()).not.toContain('All is well.');
  });
});
