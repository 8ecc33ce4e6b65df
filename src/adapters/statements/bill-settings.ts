import { z } from 'zod';
import { section } from '../../lib/input/setting-fields.js';
import { commonStatementSettings, words } from './settings.js';

const COLUMNS = {
  outOrderId: [
    'outOrderId',
    '平台订单号',
    '订单号',
    '订单编号',
    '商户订单号',
    'order id',
    'order no',
    'order number',
  ],
  amountYuan: [
    'amountYuan',
    '收入金额（+元）',
    '收入金额',
    '收入',
    '金额',
    '交易金额',
    '发生金额',
    '动账金额',
    '订单金额',
    'amount',
    'income',
  ],
  expenseYuan: ['expenseYuan', '支出金额（-元）', '支出金额', '支出', 'expense'],
  feeYuan: ['feeYuan', '手续费', '服务费', '佣金', 'fee'],
  type: ['type', '交易类型', '账务类型', '业务类型', '费用项', '类型', 'transaction type'],
};

const TYPES = {
  income: [
    '收入',
    '交易收入',
    '订单收入',
    '货款',
    '支付',
    '结算',
    '订单结算',
    'income',
    'payment',
    'paid',
    'sale',
  ],
  refund: ['退款', '订单退款', '交易退款', '售后退款', 'refund', 'refunded'],
  fee: ['手续费', '服务费', '技术服务费', '平台服务费', '佣金', 'fee', 'commission'],
  other: ['提现', '转账', 'withdrawal', 'transfer'],
};

export type BillColumn = keyof typeof COLUMNS;
export type RowType = keyof typeof TYPES;

/** How one platform writes its bills. */
export interface BillSettings {
  columns: Record<BillColumn, string[]>;
  /** A word that ends in `*` stands for all that begin so. */
  types: Record<RowType, string[]>;
  unit: 'yuan' | 'fen';
  holdDays: number;
}

/** For a type of platform whose bill is known. */
export function billSettingsWith(known: {
  columns?: Partial<BillSettings['columns']>;
  types?: BillSettings['types'];
}): z.ZodType<BillSettings> {
  return section(
    z.strictObject({
      columns: wordLists({ ...COLUMNS, ...known.columns }),
      types: wordLists(known.types ?? TYPES),
      ...commonStatementSettings,
    }),
  );
}

export const billSettings = billSettingsWith({});

function wordLists<Name extends string>(defaults: Record<Name, string[]>): z.ZodType<Record<Name, string[]>> {
  const lists = Object.entries<string[]>(defaults).map(([name, list]) => [name, words(...list)] as const);
  return section(z.strictObject(Object.fromEntries(lists))) as z.ZodType<Record<Name, string[]>>;
}
