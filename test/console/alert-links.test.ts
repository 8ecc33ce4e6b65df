import { expect, test } from '@jest/globals';
import { packLines } from '#src/adapters/alerts/chat-robots.js';
import { consoleUrlOf } from '#src/adapters/settings/console-url.js';
import { loadConfig } from '#src/app/config/load.js';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { describeInBrowser, openPage } from '../support/browser.ts';
import { cannedServer } from '../support/canned-server.ts';
import { press, shows } from '../support/console.ts';
import { merged, World } from '../support/world.ts';

const BY_HAND = { jobs: { 'send-alerts': 'off' } };

test.each([
  [{ listen: '10.0.0.5:8081' }, 'http://10.0.0.5:8081'],
  [{ listen: '[::1]:8081' }, 'http://[::1]:8081'],
  [{ listen: '0.0.0.0:8081' }, undefined],
  [{ listen: '0.0.0.0:8081', publicUrl: 'https://ops.example/budan/' }, 'https://ops.example/budan'],
])('under %j the console is at %s', async (admin, url) => {
  expect(consoleUrlOf(loadConfig((await World.create({ admin })).configFile))).toBe(url);
});

test('an address that would put a token into alerts is refused', async () => {
  const world = await World.create({ admin: { publicUrl: 'https://ops.example/#token=secret' } });
  expect(() => loadConfig(world.configFile)).toThrow('admin.publicUrl');
});

test('a line that is cut keeps its link', () => {
  const { text } = packLines([{ text: '长'.repeat(900), link: 'https://ops.example/#/cards' }], 2048);
  expect(text).toMatch(/… https:\/\/ops\.example\/#\/cards$/);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2048);
});

test.each(['dingtalk', 'wecom', 'feishu', 'json'])(
  "a supplier's alert in the format %s links to it",
  async (format) => {
    const { url, requests } = await cannedServer({ errcode: 0, code: 0 });
    const world = await World.start({
      ...BY_HAND,
      admin: { publicUrl: 'https://ops.example' },
      alerts: { webhookUrl: url, format },
    });
    world.suppliers.juhe.balanceFen = 0;
    await api(world, 'jobs/check-balances/run', {});
    await api(world, 'jobs/send-alerts/run', {});
    expect(requests[0].body).toContain(' https://ops.example/#/?destination=supplier%3Ajuhe"');
  },
);

describeInBrowser("an alert's link", () => {
  test('leads to the parked orders, through signing in', async () => {
    const { url, requests } = await cannedServer('', 204);
    const world = await World.start({
      ...merged(OPERATORS, QUICK_TO_PARK),
      ...BY_HAND,
      alerts: { webhookUrl: url },
    });
    world.configure({ admin: { publicUrl: world.service.adminUrl } });
    await world.service.reload(() => loadConfig(world.configFile));
    await parkOrders(world, [1], 'platform');
    await api(world, 'jobs/send-alerts/run', {});

    const [alert] = JSON.parse(requests[0].body).data.alerts;
    expect(alert.url).toBe(`${world.service.adminUrl}/#/orders?parked=true`);
    const page = await openPage(alert.url);
    await page.getByLabel('Your operator token').fill('lead-token');
    await press(page, 'Sign in');
    await shows(page.getByRole('table'), /N1[^]*Parked/);
    expect(page.url()).toBe(alert.url);
  });
});
