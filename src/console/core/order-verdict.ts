// Where an order stands, and what comes next, in sentences.
import type { HistoryView } from '../../domain/views/fields.js';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import type { DatabaseTrouble } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { isRecoverable } from './database-trouble.js';
import { formatTime } from './format.js';
import { sentence, t, zh } from './language.js';
import { remedyFor, supplierName } from './order-words.js';

function isParkedInDoubt(reason: Reason | null): boolean {
  return reason?.code === 'doubt-restored' || reason?.code === 'doubt-unvouched';
}

/** In a restored copy, `RECEIVED` does not mean that nothing was charged. */
export function mayBeForgotten(
  { status, parkedReasonCode, history }: OrderDetails,
  trouble: DatabaseTrouble | null | undefined,
): boolean {
  if (isParkedInDoubt(parkedReasonCode)) return true;
  if ((status as string) !== 'RECEIVED') return false;
  if (isRecoverable(trouble) && (trouble.kind !== 'unvouched' || parkedReasonCode !== null)) return true;
  const recoveredAt = history.findLastIndex(({ actionCode }) => actionCode?.code === 'recover');
  return recoveredAt > history.findLastIndex((entry) => isResolution(entry, 'not-charged'));
}

function isResolution({ actionCode }: HistoryView, as: string): boolean {
  return actionCode?.code === 'resolve' && actionCode.as === as;
}

/** What a support agent can tell the buyer. */
export function verdictOn(order: OrderDetails): string {
  const { status, account, supplier, platform, failureCode, history, deliversCards } = order;
  const operator = history.find(
    (entry) => isResolution(entry, 'charged') || (entry.actionCode?.code === 'import' && !supplier),
  )?.actor;
  const at =
    operator === undefined
      ? (supplierName(supplier) ?? t('an operator', '操作员'))
      : t(`operator ${operator}`, zh`操作员 ${operator}`);
  if (order.lacksCards)
    return t(
      `It was imported as delivered, without its cards. Until they are given, ${platform} gets no answer about it.`,
      `该订单导入时已发货，但没有卡密。补录卡密之前，${platform} 查询该订单得不到结果。`,
    );
  const charged = deliversCards
    ? t(`Its cards came from ${at}. `, zh`已从 ${at} 取得卡密。`)
    : t(`${account} was charged, according to ${at}. `, zh`据 ${at} 确认，${account} 已充值成功。`);
  const cancelled = order.cancelRequested
    ? t(' It is cancelled, unless that request is charged.', '订单已申请取消，该请求失败后即取消。')
    : '';
  const why = failureCode ? sentence(failureCode) : '';
  const failed = deliversCards
    ? t(`No cards were delivered: ${why}. `, `未发卡：${why}。`)
    : t(`Nothing was charged: ${why}. `, `未充值：${why}。`);
  const isReported =
    order.makesGood === null && !history.some(({ actionCode }) => actionCode?.code === 'test-order');
  const told = isReported ? t(`${platform} has been told.`, `已通知 ${platform}。`) : '';
  const notTold = t(`${platform} has yet to take the result.`, `${platform} 尚未接收结果。`);
  return {
    RECEIVED: deliversCards
      ? t('It has no cards yet. No supplier has the order.', '尚未取卡，订单不在任何供应商处。')
      : t('Nothing has been charged yet. No supplier has the order.', '尚未充值，订单不在任何供应商处。'),
    CHARGING:
      t(
        `The request went to ${at}, and its result is not known yet. `,
        zh`请求已发给 ${at}，结果尚未确定。`,
      ) +
      (deliversCards
        ? t('Do not refund it or send cards by hand.', '请勿退款或手工发卡。')
        : t('Do not refund it or top it up by hand.', '请勿退款或手工补单。')) +
      cancelled,
    CHARGED: charged + notTold,
    FAILED: failed + notTold,
    CHARGED_NOTIFIED: charged + told,
    FAILED_NOTIFIED: failed + told,
  }[status];
}

export function nextFor(order: OrderView): string | undefined {
  const { status, parkedReasonCode, inFlight, nextAttemptAt, reversal, deliversCards } = order;
  if (isParkedInDoubt(parkedReasonCode))
    return t('Nothing, until a statement settles it or a person resolves it.', '等待按账单对账或人工处理。');
  if (reversal?.remedy === null) return remedyFor(order);
  if (parkedReasonCode?.code === 'being-made-good')
    return t('The platform is told once the new order is charged.', '新订单充值成功后通知平台。');
  if (parkedReasonCode !== null)
    return t('Nothing, until a person re-pushes or resolves it.', '等待人工重推或处理。');
  if (inFlight) return t('A call is in flight.', '正在调用中。');
  if (nextAttemptAt === null) return undefined;
  const steps: Record<string, string | undefined> = {
    RECEIVED: t('It is sent to a supplier', deliversCards ? '向供应商取卡' : '向供应商发起充值'),
    CHARGING: t('The supplier is asked', '向供应商查询'),
  };
  const step = steps[status] ?? t('The platform is told', '通知平台');
  const time = formatTime(nextAttemptAt);
  return nextAttemptAt > Date.now()
    ? t(`${step} at ${time}.`, `将于 ${time} ${step}。`)
    : t(
        `${step} as soon as it can be. It has been due since ${time}; the overview shows pauses and breakers.`,
        `等待${step}（自 ${time} 起）。暂停和熔断情况见概览。`,
      );
}
