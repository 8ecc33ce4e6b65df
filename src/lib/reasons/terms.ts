import { COLUMN_TERMS } from './files.js';

/** The names of statuses, answers and kinds, as a label in English and in Chinese. */
const TERMS: Record<string, [english: string, chinese: string]> = {
  ...COLUMN_TERMS,
  RECEIVED: ['Received', '已接收'],
  CHARGING: ['Charging', '充值中'],
  CHARGED: ['Charged, not yet told', '已充值，待通知'],
  FAILED: ['Failed, not yet told', '已失败，待通知'],
  CHARGED_NOTIFIED: ['Succeeded', '成功'],
  FAILED_NOTIFIED: ['Failed', '失败'],
  waiting: ['Waiting', '等待中'],
  'in-flight': ['In flight', '投递中'],
  parked: ['Parked', '已挂起'],
  confirmed: ['Confirmed', '已确认'],
  discarded: ['Discarded', '已丢弃'],
  running: ['Running', '运行中'],
  finished: ['Finished', '已完成'],
  interrupted: ['Interrupted', '已中断'],
  abandoned: ['Its process ended', '进程已退出'],
  succeeded: ['Succeeded', '成功'],
  failed: ['Failed', '失败'],
  charged: ['Charged', '已充值'],
  pending: ['Pending', '处理中'],
  declined: ['Declined', '被拒绝'],
  unknown: ['No clear answer', '结果不明'],
  'not-found': ['Not found', '查无此单'],
  'not-sent': ['Not sent', '未发出'],
  'not-started': ['Not started', '未开始'],
  lost: ['No answer recorded', '未记录到应答'],
  delivered: ['Delivered', '已送达'],
  rejected: ['Rejected', '被拒收'],
  unavailable: ['Unavailable', '不可用'],
  'try-another': ['Try another supplier', '可换供应商'],
  final: ['For good', '不可重试'],
  supplier: ['Supplier', '供应商'],
  product: ['Product', '商品'],
  platform: ['Platform', '平台'],
  app: ['App', '应用'],
  'missing-locally': ['Not in our books', '我方无记录'],
  'missing-in-statement': ['Not in the statement', '账单无记录'],
  'status-mismatch': ['Another result', '状态不一致'],
  'amount-mismatch': ['Another amount', '金额不一致'],
  'charged-twice': ['Charged twice', '重复扣款'],
  'not-paid': ['Succeeded, not paid', '成功未收款'],
  'paid-but-failed': ['Paid, and failed', '失败未退款'],
  'refunded-after-charge': ['Refunded after the charge', '充值后被退款'],
  'order-conflict': ['Number reused', '订单号冲突'],
  'late-success': ['Succeeded too late', '超时后成功'],
  'balance-shortfall': ['Balance is short', '余额短缺'],
  'platform-cancel': ['Cancelled by the platform', '平台取消'],
  selected: ['Selected', '选中'],
  rescheduled: ['Rescheduled', '稍后重试'],
  skipped: ['Skipped', '跳过'],

  mobile: ['China Mobile', '移动'],
  unicom: ['China Unicom', '联通'],
  telecom: ['China Telecom', '电信'],
  broadnet: ['China Broadnet', '广电'],
  'unknown-carrier': ['Unknown carrier', '未知运营商'],
  'unknown-province': ['Unknown province', '未知省份'],
  reversed: ['Reversed', '已冲正'],
  configuration: ['Configuration', '配置'],
  database: ['Database', '数据库'],
  alerts: ['Alerts', '告警'],
  ok: ['OK', '正常'],
  unchecked: ['Not checked', '未检查'],
  order: ['Order', '订单'],
  message: ['Message', '消息'],
  'not-charged': ['Not charged', '未充值'],
  notified: ['Already told', '已通知'],
  send: ['Send', '充值'],
  repeat: ['Repeat', '重发'],
  query: ['Query', '查询'],
  callback: ['Callback', '回调'],
  delivery: ['Delivery', '投递'],
  call: ['The original call', '首次调用'],

  reconciled: ['Reconciled', '已对平'],
  'has-discrepancies': ['Open discrepancies', '有差异'],
  awaiting: ['Awaits a later statement', '待后续账单'],
  'not-reconciled': ['Not reconciled', '未对账'],
  total: ['Total', '合计'],
  fees: ['Platform fees', '平台费用'],
  statement: ['Statement', '账单'],
  reverse: ['Mark as reversed', '标记冲正'],
  unreverse: ['Not reversed after all', '撤销冲正标记'],
  'charge-again': ['Charge again', '重新充值'],
  refund: ['Refund', '退款'],
};

export const LANGUAGES = ['en', 'zh'] as const;

export type Language = (typeof LANGUAGES)[number];

/** A name that is not listed stands for itself. */
export function labelOf(name: string, language: Language): string {
  return (Object.hasOwn(TERMS, name) ? TERMS[name]?.[LANGUAGES.indexOf(language)] : undefined) ?? name;
}

/** In English a term stays as it is, since programs read it. */
export function termIn(language: Language, name: string): string {
  return language === 'zh' ? labelOf(name, language) : name;
}
