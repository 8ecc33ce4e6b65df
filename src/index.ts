// The types that a supplier or strategy of your own is written against.
export { OrderStatus } from './domain/orders/status.js';
export type {
  CallbackTask,
  FailedOrderStrategy,
  OrderTask,
  StrategyFactory,
  SupplierTask,
} from './domain/orders/task.js';
export type { CallbackAnswer, Failure, OrderResult, Platform } from './domain/orders/platform.js';
export type { CallContext } from './engine/pool/call-context.js';
export type { ChargeRequest, DeclineReason, Supplier, SupplierAnswer } from './domain/orders/supplier.js';
