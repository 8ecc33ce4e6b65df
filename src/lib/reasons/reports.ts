// What the summary, the table of days and the closing of discrepancies have to say.

export const REPORTS = {
  'period-reversed': 'the range ends before it starts',
  'period-too-long': 'a report covers at most {days:number} days',
  'period-between': '{since} to {until}',
  'period-until': 'until {until}',
  'workbook-too-long': 'a workbook takes at most {rows:number} rows; export to CSV, or narrow the filter',
  'orders-without-margin':
    'The margin leaves out charged orders whose price or cost is unknown: {orders:number}',
  'bill-partly-in-period':
    'The bill of {platform} for {firstDay} to {lastDay} lies partly outside the period, so its fees are left out',
  'differences-apart':
    "These figures leave out what the period's discrepancies show, open or closed, such as refunds: losses of {lossFen:loss} and gains of {gainFen:yuan}",
  'selection-unconfirmed': 'to close by a filter, confirm what was counted',
  'selection-changed': 'these discrepancies have changed since they were counted; nothing was closed',
} as const;

export const REPORTS_IN_CHINESE: Record<keyof typeof REPORTS, string> = {
  'period-reversed': '结束日期早于开始日期',
  'period-too-long': '报表最多涵盖 {days:number} 天',
  'period-between': '{since} 至 {until}',
  'period-until': '截至 {until}',
  'workbook-too-long': 'xlsx 最多容纳 {rows:number} 行；请导出为 CSV，或缩小筛选范围',
  'orders-without-margin': '{orders:number} 笔成功订单的售价或成本未知，未计入毛利',
  'bill-partly-in-period': '{platform} {firstDay} 至 {lastDay} 的账单跨出所选期间，其费用未计入',
  'differences-apart':
    '以上数字未计入该期间的差异（含已关闭的，如成功后退款）：损失 {lossFen:loss}，多出 {gainFen:yuan}',
  'selection-unconfirmed': '按筛选条件关闭前，须先确认统计结果',
  'selection-changed': '统计之后差异已有变化，本次未关闭任何差异',
};
