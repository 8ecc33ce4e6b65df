import { expect, test } from '@jest/globals';
import { Sandbox } from '#src/sandbox/sandbox.js';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import { describeInBrowser } from '../support/browser.ts';
import { CARD_SETTINGS, orderCards, stock } from '../support/card-stock.ts';
import { openConsole, press, shows } from '../support/console.ts';
import { eventually } from '../support/waiting.ts';
import { merged, orderNumber } from '../support/world.ts';

/** What a Chinese reader expects in Latin letters. */
const ALLOWED = [
  'budan',
  'English',
  'HTTP',
  'JSON',
  'CSV',
  'xlsx',
  'zip',
  'Excel',
  'XXL-JOB',
  'ms',
  'csv',
  'Asia/Shanghai',
];

const SETTINGS = ['cardKey', 'not-found'];

/** Ids, paths, and what the sandbox's vendors say. */
const DATA = /\w{25,}|\S*\.csv|[A-Z]+-\d{6}|not now/g;

const PAGES = ['', 'orders', 'cards', 'messages', 'calls', 'discrepancies', 'books', 'jobs', 'check'];

/** Parked, reversed and card orders, a parked message, an open breaker, a pause and failed jobs. */
async function troubledWorld() {
  const stopped = new Sandbox();
  await stopped.start();
  const unreachable = {
    suppliers: { gone: stopped.settings.suppliers.own },
    products: { far: { suppliers: ['gone'] } },
    circuitBreaker: { failures: 3, pause: '1h' },
  };
  await stopped.stop();
  const apps = await Apps.start([OPERATORS, QUICK_TO_PARK, CARD_SETTINGS, unreachable].reduce(merged));
  const { world } = apps;
  await parkOrders(world, [1], 'supplier');
  await parkOrders(world, [2], 'platform');

  await world.place(orderNumber(3, 'phone'));
  await world.until('N3', { status: 'CHARGED_NOTIFIED' });
  const { juhe } = world.suppliers;
  const [booking] = juhe.bookings.values();
  await juhe.post(world.url, juhe.notification(Object.assign(booking, { outcome: 'failed' })));

  await stock(world, ['1234-5678-9012']);
  await orderCards(world, 'N4');
  await world.until('N4', { status: 'CHARGED_NOTIFIED' });
  await orderCards(world, 'N5', 2);
  await eventually(async () => expect((await world.order('N5')).story).toContain('send declined'));

  await world.place(orderNumber(6, 'far'));
  await apps.send('1', { retry: 'none' });
  await apps.post('crm', '/fail', { receipt: (await apps.take()).receipt, error: '处理失败' });
  await api(world, 'pause', { supplier: 'jisu', carrier: 'mobile', note: '维护' });
  await api(world, 'jobs/check-balances/run', {});
  await api(world, 'jobs/reconcile/run', { supplier: 'gone', date: '2026-03-01' });
  return world;
}

/** Gathers the Latin words that a page shows, but for names, ids and what is set apart as code. */
async function readerOf(world) {
  const page = await openConsole(world, 'zh-CN');
  await page.getByRole('main').waitFor();
  const { body } = await api(world, 'session');
  const names = [body.name, 'lead', ...body.platforms, ...body.suppliers, ...body.products, ...body.apps];
  const jobs = body.jobs.flatMap(({ name, parameters }) => [name, ...parameters]);
  const known = new Set([...ALLOWED, ...names, ...jobs, ...SETTINGS, 'note']);
  const english = new Set();
  const read = async () => {
    await eventually(async () => expect(await page.locator('body').innerText()).not.toContain('加载中'));
    const texts = await page.evaluate(() =>
      [...document.querySelectorAll('body *:not(code, pre, pre *, textarea)')].flatMap((element) => [
        ...[...element.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : '')),
        ...['title', 'placeholder', 'aria-label'].map((name) => element.getAttribute(name) ?? ''),
      ]),
    );
    for (const text of texts) {
      const words = text.replace(DATA, '').match(/[A-Za-z][A-Za-z/-]*[A-Za-z]/g) ?? [];
      if (words.some((word) => !known.has(word)) || text.includes('--')) english.add(text);
    }
  };
  const visit = async (address) => {
    await page.goto(`${world.service.adminUrl}/#/${address}`);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await read();
  };
  return { page, english, read, visit };
}

describeInBrowser('the console in Chinese', () => {
  test('no order, message or dialog has an English word', async () => {
    const world = await troubledWorld();
    const { page, english, read, visit } = await readerOf(world);
    const dialog = page.getByRole('dialog');

    let dialogs = 0;
    const orders = (await world.orders()).map(({ orderId }) => `orders/${orderId}`);
    const [{ id: deliveryId }] = await (await world.store()).messageSearch.list({}, 1);
    for (const address of [...orders, `messages/${deliveryId}`, '']) {
      await visit(address);
      for (const button of await page.locator('main button:enabled:visible').all()) {
        await button.click();
        if (!(await dialog.isVisible())) continue;
        dialogs++;
        await read();
        await page.keyboard.press('Escape');
        await dialog.waitFor({ state: 'hidden' });
      }
    }
    expect(dialogs).toBeGreaterThan(10);
    expect([...english]).toEqual([]);
  });

  test('no page or error has an English word', async () => {
    const { page, english, read, visit } = await readerOf(await troubledWorld());
    const readError = () => page.getByRole('alert').first().waitFor().then(read);
    for (const address of PAGES) await visit(address);

    for (const address of [
      'orders?since=0x&until=昨天',
      'orders?since=2026-03-09&until=2026-03-01',
      'orders?supplier=无',
      'messages?app=无',
      'orders/0000000000000000000000000',
      'books?since=2026-03-09&until=2026-03-01',
    ]) {
      await visit(address);
      await readError();
    }

    await visit('cards');
    const file = {
      name: '卡密.csv',
      mimeType: 'text/csv',
      buffer: Buffer.from('卡密,有效期\n1234-5678-0000,明年\n'),
    };
    const form = page.getByRole('region', { name: '导入卡密' });
    await form.getByLabel('文件').setInputFiles(file);
    await form.getByLabel('商品').selectOption('gift');
    await press(form, '试运行');
    await readError();

    await visit('check');
    await press(page, '开始检查');
    await shows(page.getByRole('main'), '连接被拒绝');
    await read();

    expect([...english]).toEqual([]);
  });

  test("a browser in English still complains of a blank field in the console's language", async () => {
    const { world } = await Apps.start(OPERATORS);
    const page = await openConsole(world, 'en-US');
    await press(page, '中文');
    await page.getByRole('link', { name: '自检' }).click();
    const account = page.getByLabel('充值账号');
    await press(page, '测试下单');
    expect(await account.evaluate((input) => input.validationMessage)).toBe('请填写此项。');
    expect(await page.getByRole('dialog').count()).toBe(0);

    await account.fill('13800000001');
    await press(page, '测试下单');
    await shows(page.getByRole('dialog'), '13800000001');
  });
});
