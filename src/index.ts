// The types that a supplier, a platform or a strategy of your own is written against.
export type { NoResponse, OutboundRequest, Response } from './adapters/http-client/outbound.js';
export type { ModuleRequest } from './adapters/modules/module-request.js';
export type { ModuleParts } from './adapters/modules/module-settings.js';
export type {
  ModuleReply,
  PlatformFactory,
  PlatformModule,
  PlatformOutcome,
  PlatformRequest,
} from './adapters/platforms/module-protocol.js';
export type { SupplierFactory, SupplierModule } from './adapters/suppliers/module.js';
export type { AccessToken, TokenAnswer } from './domain/credentials/access-token.js';
export type { Card } from './domain/orders/card.js';
export type { OrderData } from './domain/orders/order-data.js';
export type {
  CallbackAnswer,
  CredentialsAnswer,
  Failure,
  OrderResult,
  Platform,
} from './domain/orders/platform.js';
export { OrderStatus } from './domain/orders/status.js';
export type {
  ChargeRequest,
  DeclineReason,
  ListAnswer,
  ListedRequest,
  ListQuery,
  NotificationReading,
  Supplier,
  SupplierAnswer,
} from './domain/orders/supplier.js';
export type {
  CallbackTask,
  FailedOrderStrategy,
  OrderTask,
  StrategyFactory,
  SupplierTask,
} from './domain/orders/task.js';
export type { CallContext } from './engine/pool/call-context.js';
