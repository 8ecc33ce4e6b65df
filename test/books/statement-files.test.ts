import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import iconv from 'iconv-lite';
import writeExcelFile from 'write-excel-file/node';
import { Sheet } from '#src/adapters/sheets/read-sheet.js';
import { readStatement, statementLayout } from '#src/adapters/statements/reading.js';
import { statementSettings } from '#src/adapters/statements/settings.js';
import { temporaryFolder } from '../support/cleanup.ts';
import { numberCell, rawWorkbook, row, STYLE, textCell, textRow } from './raw-workbook.ts';

const HEADER = ['商户订单号', '金额', '状态'];
const ROWS = [
  ['1234567890123456789', '49.80', '成功'],
  ['B2', '1000.00', '成功'],
  ['C3', '', '失败'],
];
const EXPECTED = ['1234567890123456789 charged 4980', 'B2 charged 100000', 'C3 failed null'];

const csv = (rows = [HEADER, ...ROWS], delimiter = ',') =>
  `${rows.map((row) => row.join(delimiter)).join('\n')}\n`;
const CLEAN = csv();
const inFen = (header = '金额(分)') => CLEAN.replace('金额', header).replaceAll('.', '');
const xlsx = (...sheets) =>
  writeExcelFile(sheets.map((data, index) => ({ data, sheet: `S${index}` }))).toBuffer();

async function read(content, written = {}, prepare = (path) => path) {
  const path = join(temporaryFolder(), 'file');
  writeFileSync(path, await content);
  prepare(path);
  const settings = statementSettings.parse(written);
  return Sheet.with({ path, name: 'file' }, statementLayout('own', settings), async (sheet) => {
    const lines = [];
    for await (const page of readStatement(sheet, settings)) lines.push(...page);
    return lines.map(({ requestId, meaning, amountFen }) => `${requestId} ${meaning} ${amountFen}`);
  });
}

test.each(
  Object.entries({
    'UTF-8': () => CLEAN,
    'UTF-8 with a BOM and CRLF': () => `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'UTF-16LE with tabs': () => iconv.encode(csv(undefined, '\t'), 'utf16le', { addBOM: true }),
    'UTF-16BE': () => iconv.encode(CLEAN, 'utf16be', { addBOM: true }),
    GBK: () => iconv.encode(CLEAN, 'gbk'),
    xlsx: () =>
      xlsx(
        [['说明']],
        [
          ['对账单'],
          [],
          HEADER,
          [ROWS[0][0], 49.8, '成功'],
          ['B2', 1000, '成功'],
          ['C3', null, '失败'],
          ['合计', 1049.8],
        ],
      ),
    'xlsx with runs of text, readings, escapes, formulas and no addresses': () =>
      rawWorkbook(
        [
          textRow(1, HEADER),
          '<row><c t="s"><v>0</v></c><c><f>50-0.2</f><v>49.799999999999997</v></c><c t="s"><v>1</v></c></row>',
          '<row><c t="str"><f>A9</f><v>B_x0032_</v></c><c><v>1E3</v></c><c t="s"><v>1</v></c></row>',
          '<row><c t="inlineStr"><is><t><![CDATA[C3]]></t></is></c><c s="1"/><c t="str"><v>&#22833;败</v></c></row>',
        ],
        {
          strings: [
            '<r><t>1234567890</t></r>\n<r><t>123456789</t></r>',
            '<t>成功</t><rPh><t>せいこう</t></rPh>',
          ],
        },
      ),
    'xlsx whose title is in its last column': () =>
      rawWorkbook([
        row(1, textCell('C1', '对账单')),
        ...[HEADER, ...ROWS].map((cells, index) => textRow(index + 2, cells)),
        row(6, textCell('B6', '1049.80')),
      ]),
    semicolons: () => `sep=;\n${csv(undefined, ';').replace('49.80', '49,80')}`,
    pipes: () => csv(undefined, '|'),
    'titles and empty rows': () =>
      `# 账号：[2088]\n三月"对账单, 2026-03-01\n\n${CLEAN.replace('\nB2', '\n,,\n\nB2')}\n导出时间：2026-03-02 08:00\n#----结束----`,
    'a totals line': () => `${CLEAN}合计,"1,049.80",共3笔\n`,
    'totals in a remark': () => `${CLEAN}#总笔数：3,总金额：1049.80元,退款金额：7.00\n`,
    'a second header with totals': () => `${CLEAN}总交易单数,总金额,手续费总金额\n\`3,\`1049.80,\`0.50\n`,
    'titles that speak of an account and of amounts': () =>
      `Account statement\nAccount: 10086\n金额单位：元\n${CLEAN}Total,1049.80,\n`,
    'a count under the amounts': () => `${CLEAN}合计,3,1049.80\n`,
    'two statuses, of the payment and of the top-up': () =>
      csv([['订单状态', '商户订单号', '金额', '充值状态'], ...ROWS.map((row) => ['交易成功', ...row])]),
    'GBK that begins with 100 KB of ASCII': () =>
      iconv.encode(CLEAN.replace(HEADER.join(), `requestId,amount,status${'\n'.repeat(100_000)}`), 'gbk'),
    'a second header with words in its values': () => `${CLEAN}总笔数,成功笔数,总金额\n3,2,1049.80元\n`,
    'a totals line with words': () => `${CLEAN}合计,2,1049.80,全部成功\n`,
    'totals in a sentence': () => `${CLEAN}共3笔，面值1100.00元，实扣1049.80元\n`,
    'counts of all, of some and of pages': () =>
      `${CLEAN}共：3笔，其中失败共1笔\n本页共 20 条\n联通订单共 1 笔\n共 2 页\n`,
    fen: () => inFen(),
    'fen, with totals in fen and in yuan': () =>
      `${inFen('金额（单位：分）')}合计,104980,\n总金额：1049.80元\n`,
    'fen by its English header': () => inFen('amount_fen'),
    'yuan, from a branch office': () => `编制单位：分公司\n${CLEAN}`,
    'fen by its title': () => `金额单位：分 日期：2026-03-01\n${inFen('金额')}`,
    'yuan, beside the same in fen': () =>
      csv([['金额(分)', ...HEADER], ...ROWS.map((cells) => [cells[1].replace('.', ''), ...cells])]),
    'yuan, with a total in fen': () => `${CLEAN}总金额(分)：104980\n`,
    'a rule and a dated comment': () => `${CLEAN}------,----,----\n#2026-03-02\n`,
    'a comment with as many cells as a row': () => `${CLEAN}#制表人：张三,,审核：李四\n`,
    'JSON in a remark': () =>
      csv([[...HEADER, '备注'], ...ROWS.map((row) => [...row, '"{\n""a"": [1,2,3],\n""b"": 2,\n}"'])]),
    'a product type that speaks of refunds': () =>
      csv([[...HEADER, '类型'], ...ROWS.map((row) => [...row, '慢充(不可退款)'])]),
    'guarded ids': () =>
      CLEAN.replace('1234567890123456789', '="1234567890123456789"')
        .replace('B2', '`B2')
        .replace('C3', '"C3\t"'),
    'other amounts': () => CLEAN.replace('49.80', '¥49.800').replace('1000.00', '"1,000.00"'),
    'exponents and points between thousands': () =>
      CLEAN.replace('49.80', '4.980E+01').replace('1000.00', '"1.000,00"'),
    'NULL for the amount of a failure': () => CLEAN.replace('C3,', 'C3,NULL'),
    'a tab after a closing quote': () => CLEAN.replace('B2', '"B2"\t').replace('C3', '\t"C3"'),
    'full-width brackets': () => CLEAN.replace('金额', ' 金额（元）').replace('49.80', '49.8'),
    'English, reordered, with more columns': () =>
      csv([
        ['STATUS', 'Remark', 'Amount (CNY)', 'Request ID'],
        ...ROWS.map(([id, amount], row) => [row < 2 ? 'Success' : 'FAILED', '"a\nb"', amount, id]),
      ]),
  }),
)('a statement in %s reads as the clean one does', async (_, content) => {
  expect(await read(content())).toEqual(EXPECTED);
});

test('each of thousands of shared texts is found by its place', async () => {
  const ids = Array.from({ length: 2500 }, (_, place) => `${'单😀'.repeat(30)}${place}`);
  const rows = ids.map((_, place) =>
    row(place + 2, `<c t="s"><v>${place}</v></c>`, '<c><v>1</v></c>', textCell(`C${place + 2}`, '成功')),
  );
  const strings = ids.map((id) => `<t>${id}</t>`);
  expect(await read(rawWorkbook([textRow(1, HEADER), ...rows], { strings }))).toEqual(
    ids.map((id) => `${id} charged 100`),
  );
});

test.each(['-10.00', '10.00-', '(10.00)', '-¥10', '¥-10', '(10元)'])(
  '%s is a refund of ten yuan',
  async (amount) => {
    expect(await read(`${HEADER}\nA,${amount},成功`)).toEqual(['A refunded -1000']);
  },
);

test("a supplier's own headers and words can be set", async () => {
  const settings = {
    columns: { requestId: '流水', amountYuan: '扣', status: '果' },
    statuses: { charged: ['1'], failed: ['9', '已退款'] },
  };
  expect(await read('流水,扣,果\nA,5,1\nA,5,已退款\nB,-5,1\nC,0,9', settings)).toEqual([
    'A charged 500',
    'A refunded 500',
    'B refunded -500',
    'C failed 0',
  ]);
});

test.each([
  [inFen(), { columns: { amountYuan: '金额(分)' } }],
  [inFen('扣（分）'), { columns: { amountYuan: '扣' } }],
  [inFen('total_fee'), { columns: { amountYuan: 'total_fee' }, unit: 'fen' }],
  [CLEAN.replace('金额', '金额(元)'), { unit: 'fen' }],
  [CLEAN.replace('金额', '消耗积分'), { columns: { amountYuan: '消耗积分' } }],
])('a header gives the unit, or else the setting does: case %#', async (content, settings) => {
  expect(await read(content, settings)).toEqual(EXPECTED);
});

test('a column in a unit that is neither yuan nor fen is refused', async () => {
  await expect(read(inFen('金额(厘)'), { columns: { amountYuan: '金额(厘)' } })).rejects.toThrow(
    'line 1: the column 金额(厘) is in 厘',
  );
});

test.each(['-39.80', '39.80'])(
  'negativeCharges turns the signs round, under a total of %s',
  async (total) => {
    const rows = ['A,-49.80,成功', 'A,10,成功', 'B,0,失败', `合计,${total},`];
    expect(await read([HEADER, ...rows].join('\n'), { negativeCharges: 'true' })).toEqual([
      'A charged 4980',
      'A refunded -1000',
      'B failed 0',
    ]);
  },
);

test.each([
  ...['1001.0', '1001.00', '1001,0', '13,800,000,001', '¥1,001.00'].map((id) => [id, 'took it for a number']),
  ...['1.3800000001E10', '1.2e-05', '1\u00a0001', '13.800.000.001'].map((id) => [id, 'took it for a number']),
  ...['1-Mar', 'Mar-01', '3月1日', '2026/3/1', '2026-03-01 00:00:00'].map((id) => [id, 'took it for a date']),
  ...['#N/A', '#VALUE!', '########'].map((id) => [id, 'shows that in place of a value']),
])('the id %s is refused as the work of a spreadsheet', async (id, cause) => {
  await expect(read(CLEAN.replace('B2', `"${id}"`))).rejects.toThrow(
    `line 3: the request id is ${id}: a spreadsheet ${cause}`,
  );
});

test.each(['1001.1', '12E3', '0012', '260301-1', 'MAR-01', '#1001', 'A1.0', '138 0000 0001'])(
  'the id %s is kept',
  async (id) => {
    expect(await read(CLEAN.replace('B2', id))).toContain(`${id} charged 100000`);
  },
);

test.each([
  '共：4笔',
  '共: 4 笔',
  '共有4条记录',
  '总共4笔',
  '共,4笔',
  '共：４笔',
  '导出完毕，一共 4 单',
  '记录数：4',
  '总笔数 4',
  '4 records',
])('%s under three rows is refused as cut off', async (count) => {
  await expect(read(`${CLEAN}${count}\n`)).rejects.toThrow(
    'line 5: the total says 4 rows, but the file has 3',
  );
});

test('a type column can mark a refund, and one that failed or is pending takes nothing back', async () => {
  const rows = ['A,冲值,5,成功', 'A,退款,5,成功', 'B,退款,5,失败', 'C,充值,-5,处理中'];
  expect(await read(['商户订单号,交易类型,金额,状态', ...rows].join('\n'))).toEqual([
    'A charged 500',
    'A refunded -500',
    'B pending 500',
    'C pending -500',
  ]);
});

test.each([
  [
    () => CLEAN.replace('1234567890123456789', '1.23457E+18'),
    'file: line 2: the request id is 1.23457E+18: a spreadsheet',
  ],
  [() => xlsx([HEADER, [2 ** 60, 1, '成功']]), 'line 2: the request id is 1.15292E+18'],
  [() => `${CLEAN}合计,1099.60,\n`, 'line 5: the total says 1099.60, but the file has 1049.80'],
  [() => `${CLEAN}总笔数,总金额\n4,1049.80\n`, 'line 6: the total says 4 rows'],
  [() => `# 总笔数: 9\n${CLEAN}`, 'line 1: the total says 9 rows'],
  [() => `${CLEAN}D4,49`, 'line 5: it has too few or too many cells'],
  [() => `${CLEAN}D4`, 'line 5: it has too few'],
  [() => CLEAN.replace('1000.00', '1,000.00'), 'line 3: it has too few or too many cells'],
  [() => CLEAN.replace('失败', '未知'), 'line 4: the status "未知" is not known'],
  [() => CLEAN.replace('49.80', '四十'), 'line 2: the amount is "四十"'],
  [() => CLEAN.replace('B2', ''), 'line 3: the request id is empty'],
  [() => CLEAN.replace('B2', '"B2'), 'a quote is never closed'],
  [() => Buffer.from(CLEAN).subarray(0, -2), 'is not UTF-8 text'],
  [() => CLEAN.replace('状态', '情况'), 'no header has a column for status'],
  [() => CLEAN.replace('状态', '状态,金额'), 'two columns are called 金额'],
  [() => `${HEADER},备注\nA2,49.80,部分退款,退款金额:5\n`, 'the status "部分退款" is not known'],
  [() => `${HEADER},备注\nB2,10.00,成功,部分到账,退款金额:5.00\n`, 'line 2: it has too few or too many'],
  [() => `${HEADER},备注\nB2,10.00,,退款金额:10.00\n`, 'line 2: it has no status'],
  [() => `${CLEAN}合计：2000元\n`, 'the total says 2000.00'],
  [() => `${CLEAN}合计：9笔 2000.00元，退款金额：0.00\n`, 'the total says 9 rows'],
  [() => `${CLEAN}合计,2000.00,手续费金额:0.00\n`, 'the total says 2000.00'],
  [() => `${CLEAN}#交易合计：3笔，商家实收共2000.00元\n`, 'the total says 2000.00'],
  [
    () => CLEAN.replace('金额', '金额(分)'),
    'line 2: the amount is "49.80", which is not a whole number of fen',
  ],
  [() => `${inFen()}合计,109960,\n`, 'line 5: the total says 1099.60, but the file has 1049.80'],
  [
    () =>
      rawWorkbook([
        textRow(1, HEADER),
        row(2, numberCell('A2', 46_082, STYLE.date), numberCell('B2', 1), textCell('C2', '成功')),
      ]),
    'line 2: the request id is 2026-03-01 00:00:00: a spreadsheet took it for a date',
  ],
  [() => rawWorkbook([textRow(1, HEADER), '<row>']), 'cannot be read as an xlsx workbook'],
  [
    () => rawWorkbook([textRow(1, HEADER), row(2, '<c r="A2" t="s"><v>7</v></c>')]),
    'cannot be read as an xlsx workbook',
  ],
  [() => '', 'it is empty'],
  [() => '<html><body>Please sign in</body></html>', 'check that it is the right file'],
  [() => `#金额单位：元\n${CLEAN}#总笔数：99\n`, 'line 6: the total says 99 rows'],
  [() => `${CLEAN}共4笔,1049.80,\n`, 'line 5: the total says 4 rows'],
  [() => `序,${HEADER}\n--,A2,49.80,部分成功\n`, 'the status "部分成功" is not known'],
  [() => `${HEADER},备注\nA,1,成功,"urgent\nB,1,成功,\nC,1,成功,said ok"\n`, 'line 2: a quote opens here'],
  [() => `${HEADER},备注\nA,x,成功,\nB,1,成功,"urgent\nC,1,成功,ok"\n`, 'line 2: the amount is "x"'],
  [() => Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'old .xls'],
  [async () => (await xlsx([HEADER])).subarray(0, 300), 'may be cut off'],
  [() => xlsx([HEADER], [HEADER]), 'several of its sheets'],
  [
    () => xlsx(Array.from({ length: 2200 }, (_, row) => [String(row).padEnd(32_000, 'x')])),
    'unpacks to more than 64 MiB',
  ],
])('case %# is refused with its cause', async (content, cause) => {
  await expect(read(content())).rejects.toThrow(cause);
});

test('a file past the size limit is refused unread', async () => {
  await expect(read(CLEAN, {}, (path) => truncateSync(path, 2 ** 28 + 1))).rejects.toThrow(
    'larger than 256 MiB',
  );
});
