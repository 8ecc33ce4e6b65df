import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { runCommand } from '#src/app/cli/program.js';
import { parseConfig } from '#src/app/config/load.js';
import { Sandbox } from '#src/sandbox/sandbox.js';
import { pinduoduoBill } from './support/bills.js';
import { cannedServer } from './support/canned-server.ts';
import { codeBlocks, MANUAL, proseOf, WALKTHROUGHS } from './support/pages.ts';
import { ROOT } from './support/processes.ts';
import { merged, World } from './support/world.ts';

const KEY = Buffer.alloc(32, 7).toString('base64');
const PAGES = MANUAL.filter((page) => !WALKTHROUGHS.includes(page));

/** What the examples take to be configured already, beside the sandbox's platforms and suppliers. */
function settingsBeside({ suppliers: { own, juhe } }) {
  return {
    cardKey: KEY,
    suppliers: { south: own, acme: own, 'acme-fast': juhe, 'acme-slow': juhe, shelf: { type: 'stock' } },
    products: {
      'phone-50': { faceValueYuan: 50, suppliers: ['juhe'] },
      'gift-100': { delivers: 'cards', suppliers: ['shelf'] },
    },
    apps: { erp: { token: 'erp-app-token' } },
  };
}

function settingsIn(block: string) {
  const valueOf = (name) => (/CARD_KEY|SIGNING_SECRET/.test(name) ? KEY : `the-${name}`);
  return parse(
    block.replace(/\$\{(\w+)\}/g, (_, name) => valueOf(name)),
    { schema: 'failsafe' },
  );
}

/** Some examples give only settings of a supplier: the `custom` one on its own page, or any that has them. */
function inItsPlace(page: string, example) {
  if (example.dataFields && !example.charge) return { suppliers: { fulu: example } };
  if (example.errorCodes) return { suppliers: { juhe: example } };
  if (page !== 'docs/suppliers/custom.md' || example.suppliers) return example;
  const whole = settingsIn(codeBlocks(page, 'yaml')[0]);
  if (example.sign) whole.suppliers.acme.sign = {};
  return merged(whole, { suppliers: { acme: example.cards ? { query: example } : example } });
}

/** An example is laid over the sandbox's settings. A party whose `type` it gives must be complete in it. */
function configurationWith(page: string, block: string) {
  const { settings } = new Sandbox();
  const base = merged(settings, settingsBeside(settings));
  const example = inItsPlace(page, settingsIn(block));
  for (const group of ['platforms', 'suppliers'])
    for (const [name, { type }] of Object.entries(example[group] ?? {})) if (type) delete base[group][name];
  return stringify(merged(base, example), { aliasDuplicateObjects: false });
}

test.each(PAGES.filter((page) => codeBlocks(page, 'yaml').length > 0))('the YAML of %s loads', (page) => {
  for (const block of codeBlocks(page, 'yaml'))
    expect(() => parseConfig(configurationWith(page, block), ROOT, {})).not.toThrow();
});

function commandsOf(page: string) {
  return codeBlocks(page, 'sh').flatMap((block) => block.replaceAll('\\\n', '').match(/^budan .*/gm) ?? []);
}

// Each command listens for signals as if the process were its own.
process.setMaxListeners(0);

/** In this process, since starting one for each line would take minutes. Files are those of `folder`. */
async function run(line: string, folder: string) {
  const args = line
    .replace(/ # .*/, '')
    .match(/"[^"]*"|'[^']*'|\S+/g)
    .slice(1)
    .map((word) => word.replace(/^["']|["']$/g, ''))
    .map((word) => (/\.(csv|xlsx|db)$/.test(word) ? join(folder, word) : word));
  const printed = [];
  for (const stream of ['log', 'error'])
    jest.spyOn(console, stream).mockImplementation((text) => printed.push(text));
  try {
    await runCommand([...args, '--config', join(folder, 'budan.yaml')]);
    return { line, code: process.exitCode ?? 0, printed: printed.join('\n') };
  } finally {
    process.exitCode = undefined;
    jest.restoreAllMocks();
  }
}

/** These would serve until stopped, or reach a server that the test does not have. */
const NOT_RUN = /^budan (serve|db copy)\b/;

/** What an example may rightly be told, since the shop lacks what it names, or has it in another state. */
const REFUSALS = [
  /there is no (order N1001|such order|such message)/,
  /no statement in force has the id/,
  /No open discrepancy matches/,
  /Never held/,
  /does not reach back to that day/,
  /a request may be at its supplier/,
  /there is no charge to take back/,
  /budan.yaml already exists/,
];

async function shopWithExampleFiles() {
  const world = await World.create({ alerts: { webhookUrl: (await cannedServer('')).url } });
  world.configure({ ...settingsBeside(world.sandbox.settings), logLevel: 'silent', quietPeriod: '1ms' });
  const open = ['N1', 'N2', 'N3'].map((number) => `${number},CHARGING,vip,13800000000\n`);
  const files = {
    'open.csv': `outOrderId,status,product,account\n${open.join('')}`,
    'juhe-0301.csv jisu.csv juhe.csv': 'requestId,amountYuan,status\nR1,49.50,charged\n',
    'old-orders.csv shop.csv': 'outOrderId,status\nOLD1,CHARGED_NOTIFIED\n',
    'cards.csv bad.csv delivered.csv delivered-N1001.csv': codeBlocks('docs/zh/route.md', 'csv')[0],
    '货款明细.csv': pinduoduoBill([['N1', '0010002|交易收入-订单收入', 4980]]),
  };
  for (const [names, content] of Object.entries(files))
    for (const name of names.split(' ')) world.write(name, content);
  expect(await run('budan orders import open.csv --platform shop', world.folder)).toMatchObject({ code: 0 });
  return world;
}

test.each(PAGES.filter((page) => commandsOf(page).length > 0))('the commands of %s run', async (page) => {
  const { folder } = await shopWithExampleFiles();
  const failures = [];
  for (const line of commandsOf(page)) {
    // A command that looks for its configuration has accepted its options.
    const [where, allowed] = NOT_RUN.test(line)
      ? [join(folder, 'nowhere'), [/budan.yaml: there is no such file/]]
      : [folder, REFUSALS];
    const result = await run(line, where);
    const isDone = result.code === 0 || result.code === 3;
    if (!isDone && !allowed.some((refusal) => refusal.test(result.printed))) failures.push(result);
  }
  expect(failures).toEqual([]);
});

/** As GitHub makes them from the headings. */
function anchorsOf(page: string) {
  return (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads to a file, and to a heading if it names one', () => {
  const links = [...MANUAL, 'CONTRIBUTING.md', 'CHANGELOG.md'].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const leadsSomewhere = ({ target, anchor }) =>
    existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter((link) => !leadsSomewhere(link))).toEqual([]);
});

test('each README lists every page in its language', () => {
  const readmeOf = (page) => (page.startsWith('docs/zh/') ? 'README.zh-CN.md' : 'README.md');
  const pages = MANUAL.filter((page) => page.startsWith('docs/'));
  expect(pages.filter((page) => !proseOf(readmeOf(page)).includes(`](${page})`))).toEqual([]);
});
