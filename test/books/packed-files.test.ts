import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { strToU8, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { Sheet } from '#src/adapters/sheets/read-sheet.js';
import { readStatement, statementLayout } from '#src/adapters/statements/reading.js';
import { statementSettings } from '#src/adapters/statements/settings.js';
import { describeReason } from '#src/lib/reasons/reason.js';
import { temporaryFolder } from '../support/cleanup.ts';
import { rawWorkbook, textRow } from './raw-workbook.ts';

const TEXT = '商户订单号,金额,状态\nA1,49.80,成功\n';
const CSV = strToU8(TEXT);
const workbook = (options = {}) =>
  rawWorkbook(
    TEXT.split('\n').map((line, index) => textRow(index + 1, line.split(','))),
    options,
  );
const zip = (files) => Buffer.from(zipSync(files, { level: 0 }));
/** Where a zip's directory has these of its first file. */
const [FLAGS, SIZE] = [8, 24];

function withEntry(archive: Buffer, offset: number, value: number) {
  archive.writeUInt32LE(value, archive.indexOf('PK\x01\x02') + offset);
  return archive;
}

function replaced(archive: Buffer, text: string, bytes: Buffer) {
  return Buffer.from(archive.toString('latin1').replaceAll(text, bytes.toString('latin1')), 'latin1');
}

async function read(content) {
  const path = join(temporaryFolder(), 'file');
  writeFileSync(path, content);
  const settings = statementSettings.parse({});
  return Sheet.with({ path, name: 'file' }, statementLayout('own', settings), async (sheet) => {
    const lines = [];
    for await (const page of readStatement(sheet, settings)) lines.push(...page);
    return lines;
  });
}

test.each(
  Object.entries({
    'a .csv.gz': () => gzipSync(CSV),
    'a zip of GB18030 under a GBK name': () =>
      replaced(zip({ 'NAME.csv': iconv.encode(TEXT, 'gb18030') }), 'NAME', iconv.encode('账单', 'gbk')),
    'a zip made by macOS': () =>
      zip({ 账单: { 'a.csv': CSV, '.DS_Store': CSV }, __MACOSX: { '._a.csv': CSV } }),
    'a zip with a summary beside it': () =>
      zip({ '汇总.csv': strToU8('笔数,金额\n1,49.80'), '明细.csv': CSV }),
    'a zipped workbook': () => zip({ 'a.xlsx': workbook() }),
    'a workbook with a chart sheet': () => workbook({ hasChartSheet: true }),
  }),
)('a statement is read from %s', async (_, content) => {
  expect(await read(content())).toMatchObject([
    { requestId: 'A1', number: 2, meaning: 'charged', amountFen: 4980 },
  ]);
});

test.each([
  ['two tables', () => zip({ 'a.csv': CSV, 'b.csv': CSV }), 'several of its sheets or files'],
  ['an empty zip', () => zip({}), 'it is empty'],
  ['a cut-off zip', () => zip({ 'a.csv': CSV }).subarray(0, 60), 'may be cut off'],
  ['a cut-off gzip', () => gzipSync(CSV).subarray(0, -4), 'may be cut off'],
  [
    'a changed byte',
    () => replaced(zip({ 'a.csv': CSV }), '49.80', Buffer.from('99.80')),
    'checksum is wrong',
  ],
  [
    'a password',
    () => withEntry(Buffer.from(zipSync({ 'a.csv': CSV })), FLAGS, 0x8_0001),
    'protected by a password',
  ],
  [
    'a zip past the limit',
    () => withEntry(Buffer.from(zipSync({ 'a.csv': CSV })), SIZE, 2 ** 28 + 1),
    'more than 256 MiB',
  ],
  [
    'a zip that understates its size',
    () => withEntry(Buffer.from(zipSync({ 'a.csv': CSV })), SIZE, 5),
    'too many bytes',
  ],
  [
    'a gzip past the limit',
    () => Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(2 ** 20)))),
    'more than 256 MiB',
  ],
  ['a zip in a zip', () => zip({ 'a.zip': zip({ 'a.csv': CSV }) }), 'unpack it first'],
  ['a RAR', () => 'Rar!\x1a\x07\x00', 'unpack it first'],
  [
    'an .ods',
    () => zip({ mimetype: strToU8('application/vnd.oasis.opendocument.spreadsheet'), 'content.xml': CSV }),
    'an .ods file; save it as .xlsx',
  ],
  [
    'HTML as .xls',
    () => iconv.encode('\n<html><body><table><tr><td>金额</td></tr></table>', 'gbk'),
    'save it as .xlsx',
  ],
  ["Excel 2003's XML", () => '<?xml version="1.0"?>\n<Workbook><Worksheet/></Workbook>', 'save it as .xlsx'],
])('%s is refused with its cause', async (_, content, cause) => {
  await expect(read(content())).rejects.toThrow(cause);
});

test.each([
  [TEXT.replace('49.80', '四十'), 'file：第 2 行：金额为“四十”，不是以元为单位的金额（如 49.80）'],
  [`${TEXT}共：3笔`, 'file：第 3 行：合计为 3 笔，而文件中实际为 1；下载可能不完整'],
  [
    TEXT.replace('状态', '情况'),
    'file：表头中找不到“状态”列（如充值状态, 充值结果, status）；请设置 suppliers.own.statement.columns',
  ],
])('refusal %# can be told in Chinese', async (content, words) => {
  const { reason } = await read(content).catch((error) => error);
  expect(describeReason(reason, 'zh')).toBe(words);
});
