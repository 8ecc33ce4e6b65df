import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readCardFile } from '#src/adapters/cards/card-file.js';
import { api } from '../support/admin.ts';
import { CARD_SETTINGS, stock } from '../support/card-stock.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { times } from '../support/waiting.ts';
import { World } from '../support/world.ts';

async function read(text: string, forSale = true) {
  const path = join(temporaryFolder(), 'cards.csv');
  writeFileSync(path, text);
  return (await readCardFile({ path, name: 'cards.csv' }, { forSale })).lines.map(({ card }) => card);
}

test.each([
  'number,secret,expiresAt\n007,0042,2030-03-01',
  '\uFEFF卡密清单\r\n\r\n有效期;卡号;卡密\r\n2030年3月1日;="007";\'0042\r\n',
  'Card No\tPIN\tExpiry\n 007 \t0042\t2030/3/1 23:59:59\n',
])('%j is read with its leading zeros', async (text) => {
  expect(await read(text)).toEqual([{ number: '007', secret: '0042', expiresAt: '2030-03-01' }]);
});

test.each([
  ['secret\n7.7319E+15', 'line 2: secret is damaged: a spreadsheet took it for a number'],
  ['secret\n7731912345678910000', 'a spreadsheet lost their last digits'],
  [`secret\n77319\n${times(9, (index) => 200_000 + index).join('\n')}`, 'dropped leading zeros'],
  ['secret\n77319\nTotal: 1', 'line 3: secret looks like a remark'],
  ['secret\n77319\nExported by Acme', 'line 3: secret looks like a remark'],
  ['secret\n77319中', 'not printable ASCII'],
  ['number,secret\n1/2,77319', 'number may hold only'],
  [`secret\n${'77319'.repeat(26)}`, 'longer than 127'],
  ['secret,expiresAt\nA1,77319', 'expiresAt must be'],
  ['secret,expiresAt\n77319,01/02/2030', 'the year first'],
  ['secret,expiresAt\n77319,2030-02-30', 'the year first'],
  ['secret,expiresAt\n77319', 'too few or too many cells'],
  ['77319\n77320', 'no header has a column for secret'],
])('%j is refused, and its code is not quoted', async (text, cause) => {
  const message = await read(text).catch((error) => error.message);
  expect(message).toContain(cause);
  expect(message).not.toMatch(/7\.?7319/);
});

test('a file with a repeat, or with a card that was ever held, imports nothing; nor does a dry run', async () => {
  const world = await World.start(CARD_SETTINGS);
  await stock(world, ['1,PIN', '2,PIN', '3,GONE'], 'number,secret');
  await api(world, 'cards/remove?note=bad', 'secret\nGONE');
  const tryImport = async (text, query = '') =>
    (await api(world, `cards/import?product=gift${query}`, text)).body;

  expect((await tryImport('secret\nA\nB\nA')).detail).toContain('line 4 repeats line 2');
  expect((await tryImport('number,secret\n9,NEW\n,PIN\n3,GONE')).detail).toContain(
    'removed: line 3, line 4;',
  );
  expect(await tryImport('secret\nNEW', '&dryRun=true')).toMatchObject({ dryRun: true, imported: 1 });
  expect((await api(world, 'cards/stock')).body).toMatchObject([{ available: 2 }]);
});

test('a card that lost its leading zeros is still the same card', async () => {
  const world = await World.start(CARD_SETTINGS);
  await stock(world, ['00801,PIN', '7,004277', '8,0A'], 'number,secret');
  const { body } = await api(
    world,
    'cards/import?product=gift',
    'number,secret\n801,PIN\n7,4277\n8,A\n8010,PIN',
  );
  expect(body.detail).toContain('removed: line 2, line 3;');
});

test('cards that cost more than their price are imported only with allowLoss', async () => {
  const gift = { ...CARD_SETTINGS.products.gift, priceYuan: 99 };
  const world = await World.start({
    ...CARD_SETTINGS,
    products: { gift, lure: { ...gift, allowLoss: true } },
  });
  const tryImport = async (query) =>
    (await api(world, `cards/import?${query}&dryRun=true`, 'secret\nA1')).body;

  expect((await tryImport('product=gift&cost=99.01')).detail).toContain('would sell at a loss');
  expect(await tryImport('product=gift&cost=99')).toMatchObject({ imported: 1 });
  expect(await tryImport('product=lure&cost=120')).toMatchObject({ imported: 1 });
});

test('an import names the columns that it ignored', async () => {
  const world = await World.create(CARD_SETTINGS);
  const name = world.write('in.csv', '充值卡号,面值,卡密,截止时间,备注\n801,100,A1,2020-01-01,');
  const { stdout } = await world.cli('cards', 'import', '--product', 'gift', join(world.folder, name));
  expect(stdout).toContain('1 with a number and 1 with an expiry. Expired, and never to be sold: 1.');
  expect(stdout).toContain('Columns that were ignored: 面值, 备注.');
});

test('a card that is not for the stock may be a long link, on one line', async () => {
  const secret = `https://cards.example/redeem?code=${'Qx7'.repeat(100)}`;
  expect(await read(`number,secret\n1/2,${secret}`, false)).toEqual([{ number: '1/2', secret }]);
  await expect(read(`secret\n"${secret}\tA1"`, false)).rejects.toThrow('secret is not one line');
});
