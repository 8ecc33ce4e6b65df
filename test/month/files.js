// How each party writes its entries. No two do it alike.
import iconv from 'iconv-lite';
import { formatYuan } from '#src/lib/money.js';
import { pinduoduoBill } from '../support/bills.js';

const STATUS = { charged: '成功', failed: '失败', refund: '已退款' };
const PINDUODUO_ROW = {
  income: ['0010002|交易收入-订单收入', 1],
  coupon: ['0010005|交易收入-优惠券结算', 1],
  refund: ['0020002|交易退款-订单退款', -1],
  fee: ['0030002|技术服务费-基础技术服务费', -1],
};
const SHOP_ROW = { income: '销售', refund: '退货', fee: '手续费' };

const csv = (header, entries, rowOf) => [header, ...entries.map(rowOf), ''].join('\r\n');

const DAILY = {
  alpha: (entries) =>
    csv(
      '商户订单号,金额,状态',
      entries,
      ({ reference, fen, type }) => `${reference},${formatYuan(fen)},${STATUS[type]}`,
    ),
  beta: (entries) =>
    iconv.encode(
      csv(
        '请求号\t扣款金额(分)\t充值结果',
        entries,
        ({ reference, fen, type }) => `${reference}\t${fen}\t${STATUS[type]}`,
      ) + `总笔数：${entries.length}`,
      'gbk',
    ),
  pdd: (entries) =>
    pinduoduoBill([
      ...entries.map(({ reference, type, fen }) => [
        reference,
        PINDUODUO_ROW[type][0],
        PINDUODUO_ROW[type][1] * fen,
      ]),
      ['-', '0080001|提现', -100_000],
    ]),
};

const MONTHLY = {
  gamma: (entries) =>
    csv('order no;amount;status', entries, ({ reference, fen, type }) =>
      [reference, formatYuan(type === 'refund' ? fen : -fen), type === 'failed' ? 'failed' : 'success'].join(
        ';',
      ),
    ),
  shop: (entries) =>
    csv(
      '销售单,类型,实收',
      entries,
      ({ reference, type, fen }) => `${reference},${SHOP_ROW[type]},${formatYuan(fen)}`,
    ),
};

/** The days come out of order, as files do. */
export function* filesOf({ days, entries }) {
  const of = (name, wanted) =>
    entries.filter(({ party, day }) => party === name && (!wanted || day === wanted));
  for (const date of [1, 0].flatMap((rest) => days.filter((_, place) => place % 2 === rest))) {
    for (const [party, write] of Object.entries(DAILY))
      yield { party, date, content: write(of(party, date)) };
  }
  for (const [party, write] of Object.entries(MONTHLY))
    yield { party, date: days[0], until: days.at(-1), content: write(of(party)) };
}
