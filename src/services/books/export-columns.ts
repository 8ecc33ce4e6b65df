import type { SheetColumn } from '../../adapters/sheets/write-sheet.js';
import type { Cell } from '../../adapters/sheets/xlsx-writer.js';
import type { Language } from '../../lib/reasons/terms.js';

/** By the English header. Those of an order's fields are among the names that `orders import` reads. */
const CHINESE_HEADERS = {
  ...{ period: '期间', day: '日期', platform: '平台', supplier: '供应商', product: '商品', note: '备注' },

  ...{ outOrderId: '平台订单号', account: '充值账号', quantity: '数量', status: '状态' },
  ...{ failure: '失败原因', parkedReason: '挂起原因', requestId: '请求号', supplierOrderId: '供应商订单号' },
  ...{ priceYuan: '售价（元）', costYuan: '成本（元）', costFrom: '成本来源', retryCount: '重试次数' },
  ...{ receivedAt: '下单时间', updatedAt: '更新时间', reversedAt: '冲正时间', orderId: '内部编号' },

  ...{ orders: '订单数', succeeded: '成功', failed: '失败', unfinished: '未完成', reversed: '已冲正' },
  ...{ revenueYuan: '收入（元）', marginYuan: '毛利（元）', withoutMargin: '售价或成本未知' },
  ...{ feeYuan: '平台费用（元）', otherYuan: '其他收支（元）', billedDays: '账单天数' },

  ...{ party: '对方类型', name: '对方', state: '对账状态', open: '未关闭差异' },
  ...{
    unexplainedYuan: '未解释金额（元）',
    withoutAmount: '金额未知',
    days: '天数',
    reconciledDays: '已对平天数',
  },

  ...{
    id: '编号',
    kind: '类型',
    message: '内容',
    foundAt: '发现时间',
    closedAt: '关闭时间',
    closedBy: '关闭人',
  },
  ...{ listedYuan: '账单金额（元）', reportedYuan: '我方记录金额（元）', amountYuan: '差额（元）' },
};

type Header = keyof typeof CHINESE_HEADERS;
type Stem<Name> = Name extends `${infer Start}Yuan` ? Start : never;

export type Column<Item> = [header: Header, cell: SheetColumn<Item>[1]];

export function inLanguage<Item>(language: Language, columns: Column<Item>[]): SheetColumn<Item>[] {
  return columns.map(([header, cell]) => [language === 'zh' ? CHINESE_HEADERS[header] : header, cell]);
}

export function asTheyAre<Item>(...names: (keyof Item & Header)[]): Column<Item>[] {
  return names.map((name) => [name, (item) => item[name] as Cell | undefined]);
}

/** As numbers, so that a spreadsheet can add them up. An unknown amount is an empty cell. */
export function inYuan<Item>(...names: (keyof Item & `${Stem<Header>}Fen`)[]): Column<Item>[] {
  return names.map((name) => [
    name.replace(/Fen$/, 'Yuan') as Header,
    (item) => (typeof item[name] === 'number' ? item[name] / 100 : null),
  ]);
}
