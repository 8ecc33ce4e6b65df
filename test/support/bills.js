import iconv from 'iconv-lite';
import { formatYuan } from '#src/lib/money.js';

/** Each row is an order number, a 业务描述 and a signed amount in fen. */
export function pinduoduoBillText(rows) {
  const total = (chosen) => formatYuan(chosen.reduce((sum, [, , fen]) => sum + fen, 0));
  const [income, expenses] = [rows.filter(([, , fen]) => fen > 0), rows.filter(([, , fen]) => fen < 0)];
  const lineOf = ([number, description, fen]) =>
    [
      `${number}\t`,
      '2026-03-01 12:00:00',
      ...(fen > 0 ? [formatYuan(fen), 0] : [0, formatYuan(fen)]),
      '其他',
      '',
      description,
    ].join(',');
  return [
    ...['拼多多店铺账务明细查询', '', '起始时间：2026-03-01 00:00:00  终止时间：2026-03-01 23:59:59'],
    '----------交易记录明细列表---------',
    '商户订单号,发生时间,收入金额（+元）,支出金额（-元）,账务类型,备注,业务描述',
    ...rows.map(lineOf),
    '',
    `#支出合计：${expenses.length}笔${total(expenses)}元`,
    `#收入合计：${income.length}笔${total(income)}元`,
    `#总计：${total(rows)}元`,
    '#导出时间：2026-03-02 09:00:00',
  ].join('\r\n');
}

export const pinduoduoBill = (rows) => iconv.encode(pinduoduoBillText(rows), 'gb18030');
