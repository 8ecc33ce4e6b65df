import { formatYuan } from '../lib/money.js';
import type { Booking } from './supplier.js';

export interface PlantedStatement {
  text: string;
  /** Each as its kind and request id. */
  planted: string[];
}

type Row = Pick<Booking, 'requestId' | 'supplierOrderId' | 'account' | 'costFen' | 'outcome'>;

/** As a supplier's site exports it: a title, ids behind a backtick, and a totals line. */
export function statementOf(rows: Row[]): string {
  const chargedFen = rows.reduce(
    (sum, { outcome, costFen }) => sum + (outcome === 'charged' ? costFen : 0),
    0,
  );
  return [
    '# 话费充值对账单',
    '平台单号,商户订单号,充值号码,金额（元）,状态',
    ...rows.map((row) =>
      [
        row.supplierOrderId,
        `\`${row.requestId}`,
        row.account,
        formatYuan(row.costFen),
        row.outcome === 'charged' ? '成功' : '失败',
      ].join(),
    ),
    `合计,共${rows.length}笔,,${formatYuan(chargedFen)},`,
    '',
  ].join('\r\n');
}

/** The supplier's books with one difference of each kind. It must have charged at least four requests. */
export function statementWithDifferences(bookings: Booking[]): PlantedStatement {
  const [dropped, dearer, reversed, doubled] = bookings.filter(({ outcome }) => outcome === 'charged');
  if (!dropped || !dearer || !reversed || !doubled)
    throw new Error('the supplier has charged too little to plant differences in');
  const stranger = { ...dropped, requestId: 'NOT-FROM-BUDAN-1', account: '13700000000' };
  const rows = bookings.flatMap((booking): Row[] => {
    if (booking === dropped) return [stranger];
    if (booking === dearer) return [{ ...booking, costFen: booking.costFen + 30 }];
    if (booking === reversed) return [{ ...booking, outcome: 'failed' }];
    return booking === doubled ? [booking, booking] : [booking];
  });
  const planted = Object.entries({
    'missing-locally': stranger,
    'missing-in-statement': dropped,
    'amount-mismatch': dearer,
    'status-mismatch': reversed,
    'charged-twice': doubled,
  }).map(([kind, { requestId }]) => `${kind} ${requestId}`);
  return { text: statementOf(rows), planted };
}
