import { expect, test } from '@jest/globals';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { confirm, openConsole, press, shows } from '../support/console.ts';
import { orderNumber, World } from '../support/world.ts';

const CANCEL = 'Cancel and refund';

/** The list of N0 to N2, which are waiting. */
async function openList(query: string) {
  const world = await World.start(OPERATORS);
  await api(world, 'pause', { supplier: 'own' });
  for (const serial of [0, 1, 2]) await world.place(orderNumber(serial));
  const page = await openConsole(world);
  await page.goto(`${world.service.adminUrl}/#/orders?${query}`);
  await shows(page.locator('tbody'), 'N0');
  const colleague = (action, outOrderId) => api(world, `orders/${action}`, { outOrderId, note: 'by hand' });
  return { world, page, colleague };
}

describeInBrowser("a colleague's hold", () => {
  test('is left out of all that match pasted numbers, and named', async () => {
    const { world, page, colleague } = await openList('numbers=N0,N1,N2');
    await colleague('park', 'N0');
    const selection = async (query) => (await api(world, `orders/selection?action=repush&${query}`)).body;
    for (const query of ['numbers=N0', 'platform=shop'])
      expect((await selection(query)).held).toEqual(['N0']);
    expect(Object.values((await selection('reason=by an operator: by hand')).names)).toEqual(['N0']);

    await page.getByLabel('Take all that match').check();
    await press(page, CANCEL);
    await shows(page.getByRole('dialog'), /1 left out, which an operator parked:\s*N0/);
    await confirm(page, '2 selected', '2 done');
    expect(await world.order('N0')).toMatchObject({ status: 'RECEIVED', parked: true });
  });

  test('that a refresh brought is not ticked with the page, but may be by itself', async () => {
    const { world, page, colleague } = await openList('parked=false');
    await colleague('repush', 'N1');
    await colleague('park', 'N0');
    await shows(page.locator('tbody'), 'by hand');
    await page.getByLabel('Tick this page').check();
    await shows(page.locator('.toolbar'), '2 ticked; not ticked: 1 that changed');

    await page.getByRole('row', { name: /N0/ }).getByRole('checkbox').check();
    await press(page, CANCEL);
    await confirm(page, '3 selected', /2 done, 1 refused[^]*N1 .*changed in the meantime/);
    expect((await world.order('N0')).status).toMatch(/^FAILED/);
  });
});

describeInBrowser('an answer that does not come', () => {
  test('marks the rows as old when their refresh hangs', async () => {
    const { page } = await openList('parked=false');
    await page.clock.install();
    const hung = new Promise((resolve) => void page.route(/orders\?orderId=/, resolve));
    await hung;
    await page.clock.fastForward(8000);
    await shows(page.getByRole('main'), 'Not current: nothing has been read since');
  });

  test.each([
    [500, 1],
    [503, 2],
  ])('a list that meets a %i is asked for %i times', async (status, count) => {
    const { page } = await openList('parked=false');
    await page.clock.install();
    let asked = 0;
    await page.route(/orders\?parked=true/, (route) => {
      asked++;
      return route.fulfill({ status, json: { detail: 'broken' } });
    });
    await page.evaluate("location.hash = '#/orders?parked=true'");
    await shows(page.getByRole('main'), 'broken');
    await page.clock.fastForward(3000);
    // Requests are routed in turn, so a retry would be counted by now.
    await page.evaluate("fetch('api/session').then(() => {})");
    expect(asked).toBe(count);
  });

  test('an import stays open while it waits, and then says to give the file again', async () => {
    const { page } = await openList('parked=false');
    await press(page, 'Import orders');
    const dialog = page.getByRole('dialog');
    const buffer = Buffer.from('outOrderId,status,product,account');
    await dialog.locator('[type=file]').setInputFiles({ name: 'orders.csv', mimeType: 'text/csv', buffer });
    const held = new Promise((resolve) => void page.route(/orders\/import/, resolve));
    await press(dialog, 'Import');
    const upload = await held;
    await page.keyboard.press('Escape');
    expect(await dialog.getByRole('button', { name: 'Close' }).isDisabled()).toBe(true);
    await upload.abort();
    await shows(dialog.getByRole('alert'), 'Part of the file may be stored. Give the same file again.');
  });
});
