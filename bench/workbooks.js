import { createReadStream, createWriteStream, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { request } from 'undici';
import { ZipFile } from 'yazl';
import {
  FIXED_PARTS,
  SHEET_PART,
  sheetEnds,
  STRINGS_PART,
  stringsPart,
} from '../dist/src/adapters/sheets/xlsx-parts.js';
import { freePort } from '../test/support/mysql-server.js';
import { measureCommand } from './command.js';
import { printTable, rounded } from './figures.js';
import { fill } from './filling.js';
import { peakMegabytes } from './processes.js';
import { startBudan } from './systems.js';
import { someOrder } from './world.js';

const MAX_EXPORTED_ROWS = 100_000;
const MAX_UNPACKED_BYTES = 64 * 2 ** 20;
/** For the parts that are neither rows nor texts. */
const MARGIN_BYTES = 8192;
const ADMIN_TOKEN = 'bench-admin-token';
const DAY = '2026-03-01';
/** It is both a statement and a file of old orders. */
const HEADER = ['平台订单号', '商户订单号', '手机号', '金额', '状态', '充值状态', '备注'];
/** Long enough that about 100,000 rows reach the limit. */
const REMARK = '话费充值'.repeat(22);

/** The largest xlsx files that are allowed, in and out, and then some that are too large. */
export async function workbooks(world, { databases }) {
  const rows = [];
  for (const kind of databases) {
    const adminPort = await freePort();
    const budan = await startBudan(world, kind, (file) => {
      const admin = { listen: `127.0.0.1:${adminPort}`, token: ADMIN_TOKEN };
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), admin }));
      return fill(file, 'finished', MAX_EXPORTED_ROWS);
    });
    try {
      for (const [name, expected, measure] of await stepsOn(budan, adminPort)) {
        const { output, seconds, megabytes } = await measure();
        if (!new RegExp(expected).test(output)) throw new Error(`${name}: ${output.slice(0, 300)}`);
        rows.push([kind, name, rounded(seconds), rounded(megabytes)]);
      }
    } finally {
      await budan.remove();
    }
  }
  printTable(
    "The largest workbooks; the API's peak is the service's since its start",
    ['Database', 'Work', 'Seconds', 'Peak memory, MB'],
    rows,
  );
}

/** In order: the import takes the orders past what an export allows. */
async function stepsOn({ configFile, pid }, adminPort) {
  const [largest, tooLarge, exported, refused] = ['largest', 'too-large', 'exported', 'refused'].map((name) =>
    join(dirname(configFile), `${name}.xlsx`),
  );
  const count = await writeWorkbook(largest, MAX_UNPACKED_BYTES - MARGIN_BYTES);
  await writeWorkbook(tooLarge, MAX_UNPACKED_BYTES);

  const command =
    (...args) =>
    () =>
      measureCommand(configFile, ...args);
  const api = (path, file) => () => measureRequest(`http://127.0.0.1:${adminPort}/api/${path}`, file, pid);
  const reconcile = (file) => command('reconcile', '--supplier', 'quick', '--date', DAY, file);
  const upload = (file) => api(`statements?supplier=dead&date=${DAY}`, file);
  const allDiffer = `"differenceCount": ?${count}\\b`;
  return [
    ['export, command', `"rows": ${MAX_EXPORTED_ROWS}`, command('orders', 'export', exported)],
    ['export, API', '^PK', api('orders/export?format=xlsx')],
    [`reconcile ${rounded(count)} rows, command`, allDiffer, reconcile(largest)],
    [`reconcile ${rounded(count)} rows, API`, allDiffer, upload(largest)],
    [
      `import ${rounded(count)} rows`,
      `"imported": ${count}`,
      command('orders', 'import', largest, '--platform', 'shop'),
    ],
    ['refuse a file, command', 'more than 64 MiB', reconcile(tooLarge)],
    ['refuse a file, API', 'more than 64 MiB', upload(tooLarge)],
    ['refuse an export, command', 'takes at most', command('orders', 'export', refused)],
    ['refuse an export, API', 'takes at most', api('orders/export?format=xlsx')],
  ];
}

async function measureRequest(url, file, pid) {
  const startedAt = performance.now();
  const { body } = await request(url, {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    ...(file && { method: 'POST', body: createReadStream(file) }),
  });
  const output = await body.text();
  return { output, seconds: (performance.now() - startedAt) / 1000, megabytes: peakMegabytes(pid) };
}

/** With every text shared, as Excel saves it, and rows until they take `bytes`. Resolves to their number. */
async function writeWorkbook(path, bytes) {
  const [rows, places] = [[], new Map()];
  let size = 0;
  const cellXml = (value, column) => {
    const address = `${'ABCDEFG'[column]}${rows.length + 1}`;
    if (typeof value === 'number') return `<c r="${address}"><v>${value}</v></c>`;
    if (!places.has(value)) {
      places.set(value, places.size);
      size += Buffer.byteLength(`<si><t>${value}</t></si>`);
    }
    return `<c r="${address}" t="s"><v>${places.get(value)}</v></c>`;
  };
  for (let values = HEADER; size < bytes; values = someRow(rows.length)) {
    rows.push(`<row r="${rows.length + 1}">${values.map(cellXml).join('')}</row>`);
    size += rows.at(-1).length;
  }

  const zip = new ZipFile();
  const parts = {
    ...FIXED_PARTS,
    [SHEET_PART]: sheetEnds(HEADER.length).join(rows.join('')),
    [STRINGS_PART]: stringsPart([...places.keys()].map((text) => `<t>${text}</t>`)),
  };
  for (const [name, xml] of Object.entries(parts))
    zip.addBuffer(Buffer.from(xml), name, { compressionLevel: 1 });
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(path));
  return rows.length - 1;
}

/** No order has its request, so each is a discrepancy to store. */
function someRow(serial) {
  const { outOrderId, account } = someOrder(`W${serial}`);
  const requestId = `R${String(serial).padStart(31, '0')}`;
  return [outOrderId, requestId, account, 49.5, 'PDD6', '成功', `${REMARK}${serial}`];
}
