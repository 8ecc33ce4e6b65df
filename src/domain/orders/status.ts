export enum OrderStatus {
  /** No request is open at any supplier. */
  RECEIVED = 'RECEIVED',
  /** One request may be at a supplier. */
  CHARGING = 'CHARGING',
  /** Not charged; the platform has not been told. */
  FAILED = 'FAILED',
  /** Charged; the platform has not been told. */
  CHARGED = 'CHARGED',
  FAILED_NOTIFIED = 'FAILED_NOTIFIED',
  CHARGED_NOTIFIED = 'CHARGED_NOTIFIED',
}

export type UnfinishedStatus = Exclude<
  OrderStatus,
  OrderStatus.FAILED_NOTIFIED | OrderStatus.CHARGED_NOTIFIED
>;

export const UNFINISHED_STATUSES: readonly UnfinishedStatus[] = [
  OrderStatus.RECEIVED,
  OrderStatus.CHARGING,
  OrderStatus.FAILED,
  OrderStatus.CHARGED,
];

/** What a platform may be told. */
export type OrderState = 'processing' | 'succeeded' | 'failed';

export function stateOf(status: OrderStatus): OrderState {
  switch (status) {
    case OrderStatus.RECEIVED:
    case OrderStatus.CHARGING:
      return 'processing';
    case OrderStatus.CHARGED:
    case OrderStatus.CHARGED_NOTIFIED:
      return 'succeeded';
    case OrderStatus.FAILED:
    case OrderStatus.FAILED_NOTIFIED:
      return 'failed';
  }
}
