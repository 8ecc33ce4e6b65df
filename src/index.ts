// The types that a supplier or strategy of your own is written against.
export { OrderStatus } from './orders/status.js';
export type {
  CallbackTask,
  FailedOrderStrategy,
  OrderTask,
  StrategyFactory,
  SupplierTask,
} from './orders/task.js';
export type { CallbackAnswer, Failure, OrderResult, Platform } from './platforms/platform.js';
export type { CallContext } from './pool/call-context.js';
export type { ChargeRequest, DeclineReason, Supplier, SupplierAnswer } from './suppliers/supplier.js';
