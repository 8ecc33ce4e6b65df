import type { OrderView } from '../../domain/views/orders.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { t, word } from './language.js';

const FOR_CARDS: Record<string, string | undefined> = {
  CHARGING: t('Getting cards', '取卡中'),
  CHARGED: t('Has its cards, not yet told', '已取卡，待通知'),
  charged: t('Cards issued', '已出卡'),
  'not-charged': t('No cards issued', '未出卡'),
};

/** An order for cards tops nothing up, so its statuses and answers have other names. */
export function orderWord(name: string, deliversCards = false): string {
  return (deliversCards ? FOR_CARDS[name] : undefined) ?? word(name);
}

/** For a reversed order that nobody has made good. */
export function remedyFor({ deliversCards }: OrderView): string {
  return deliversCards
    ? t('Refund the buyer and record that.', '请给买家退款后登记。')
    : t('Charge it again, or refund the buyer and record that.', '请重新充值，或给买家退款后登记。');
}

/** The service gives `(imported)` as the supplier of what the previous system sold. */
/** By `resolve RESOLUTION`, those that an order's status rules out. */
export function objectionsOfStatus({ status }: OrderView): Record<string, Reason> {
  if (['RECEIVED', 'CHARGING'].includes(status))
    return { 'resolve notified': { code: 'has-no-result', status } };
  const fixed: Reason = { code: 'result-is-fixed', status };
  return { 'resolve charged': fixed, 'resolve not-charged': fixed, 'resolve failed': fixed };
}

export function supplierName(supplier: string | null): string | null {
  return supplier === '(imported)' ? t('(imported)', '（旧系统）') : supplier;
}
