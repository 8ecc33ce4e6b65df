import { expect, test } from '@jest/globals';
import { api, OPERATORS } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import { describeInBrowser } from '../support/browser.ts';
import { confirm, follow, openConsole, press, shows } from '../support/console.ts';

const FAILED_CALL = {
  topic: 'call',
  provider: 'bank',
  direction: 'out',
  operation: 'pay',
  durationMs: 5,
  error: 'no',
};

async function withCalls() {
  const apps = await Apps.start(OPERATORS);
  const record = (fields) => apps.post('crm', '/record', { ...FAILED_CALL, payload: [], ...fields });
  await record({ id: 'c1', description: 'refund T1001', retry: { maxRetries: 0 } });
  await record({ id: 'c2', description: 'refund T1002' });
  await record({ id: 'c3', description: 'payout', payload: [{ order: 'T1003' }] });
  const page = await openConsole(apps.world);
  await follow(page, 'Recorded calls');
  const rowOf = (text: string) => page.locator('tbody tr').filter({ hasText: text });
  return { apps, page, rowOf };
}

describeInBrowser('messages and recorded calls', () => {
  test.each(['list', 'page'])('after a resend, the %s follows the message to its end', async (where) => {
    const apps = await Apps.start(OPERATORS);
    await apps.park('m1');
    const page = await openConsole(apps.world);
    await follow(page, /^Messages$/);
    await (where === 'list' ? page.getByLabel('Tick this page').check() : follow(page, 'm1'));
    const state = page.locator(where === 'list' ? 'tbody .badge' : 'h1 .badge');
    await shows(state, 'Parked');
    await press(page, 'Resend');
    await confirm(page, '1 selected', '1 done');
    await shows(state, 'Waiting');

    await apps.post('crm', '/confirm', { receipt: (await apps.take()).receipt });
    await shows(state, 'Confirmed');
  });

  test('a call at its cap is offered no re-push, alone or among others', async () => {
    const { page, rowOf } = await withCalls();
    const dialog = page.getByRole('dialog');
    const repush = page.getByRole('button', { name: 'Re-push' });
    await shows(rowOf('T1001'), 'reached its cap');
    await rowOf('T1001').getByRole('checkbox').check();
    await shows(page.getByRole('main'), '1 ticked');
    expect(await repush.isDisabled()).toBe(true);

    await rowOf('T1002').getByRole('checkbox').check();
    await repush.click();
    await shows(dialog, /Left out:\s+refund T1001 the call has reached its cap/);
    await confirm(page, '1 selected', '1 done, 0 refused');

    await page.getByLabel('Business number').fill('T1001');
    await press(page, 'Search');
    await rowOf('T1002').waitFor({ state: 'detached' });
    await page.getByLabel('Take all that match').check();
    await repush.click();
    await shows(dialog, /0 selected.*at its cap is left out/);
    await press(dialog, 'Back');

    await follow(page, 'refund T1001');
    await shows(page.getByRole('main'), 'It cannot be re-pushed');
    expect(await repush.count()).toBe(0);
  });

  test('a refusal names a call as the list does', async () => {
    const { apps, page, rowOf } = await withCalls();
    await rowOf('T1002').getByRole('checkbox').check();
    await press(page, 'Re-push');
    await api(apps.world, 'messages/discard', { id: 'c2' });
    await confirm(page, '1 selected', 'refund T1002 it changed in the meantime');
  });

  test('a call is found by a business number in its description or its arguments', async () => {
    const { page } = await withCalls();
    for (const [number, only] of [
      ['T1002', /^\s*refund T1002(?![^]*bank[^]*bank)/],
      ['T1003', /^\s*payout(?![^]*bank[^]*bank)/],
    ]) {
      await page.getByLabel('Business number').fill(number);
      await press(page, 'Search');
      await shows(page.locator('tbody'), only);
    }
  });
});
