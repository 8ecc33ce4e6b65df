import { OrderStatus } from './status.js';

/** As a Chinese export writes them, and an import reads them. A bare 成功 would not say whether the platform was told. */
export const CHINESE_STATUSES: Record<OrderStatus, string> = {
  [OrderStatus.RECEIVED]: '已接收未发出',
  [OrderStatus.CHARGING]: '充值中',
  [OrderStatus.CHARGED]: '成功待通知',
  [OrderStatus.FAILED]: '失败待通知',
  [OrderStatus.CHARGED_NOTIFIED]: '成功已通知',
  [OrderStatus.FAILED_NOTIFIED]: '失败已通知',
};

const BY_WORD = new Map(Object.values(OrderStatus).map((status) => [CHINESE_STATUSES[status], status]));

export function statusOfChineseWord(word: string): OrderStatus | undefined {
  return BY_WORD.get(word);
}
