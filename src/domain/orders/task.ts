import type { CallContext } from '../../engine/pool/call-context.js';
import type { Registry } from '../../lib/registry.js';
import type { Order, SupplierRequest } from './order.js';
import type { CallbackAnswer, OrderResult, Platform } from './platform.js';
import { OrderStatus, stateOf } from './status.js';
import type { ChargeRequest, Supplier, SupplierAnswer } from './supplier.js';

/** Makes one call for an order, on a worker thread, and says what came of it. It never touches the database. */
export interface FailedOrderStrategy<Task extends OrderTask = OrderTask> {
  execute(
    task: Task,
    call: CallContext,
  ): Promise<Task extends SupplierTask ? SupplierAnswer : CallbackAnswer>;
}

/** The default export of a module under `strategies` in the configuration. Called once on each worker thread. */
export type StrategyFactory<Task extends OrderTask = OrderTask> = (parts: {
  /** The strategy that is being replaced. Call it at most once for a task. */
  builtIn: FailedOrderStrategy<Task>;
  suppliers: Pick<Registry<Supplier>, 'get'>;
  platforms: Pick<Registry<Platform>, 'get'>;
}) => FailedOrderStrategy<Task> | Promise<FailedOrderStrategy<Task>>;

export type OrderTask = SupplierTask | CallbackTask;

interface TaskBase {
  orderId: string;
  outOrderId: string;
  platform: string;
  traceId: string;
}

export interface SupplierTask extends TaskBase {
  /** The status before the claim. It picks the strategy. */
  status: OrderStatus.RECEIVED | OrderStatus.CHARGING;
  /** `send` for a `RECEIVED` order; `query` or `repeat` for a `CHARGING` one. */
  step: 'send' | 'query' | 'repeat';
  supplier: string;
  /** Changes if the configuration points that name at another account or address. */
  supplierIdentity: string;
  request: ChargeRequest;
  /** For a test order: the history gets each request and answer in full. */
  isRecorded?: true;
}

export interface CallbackTask extends TaskBase {
  status: OrderStatus.CHARGED | OrderStatus.FAILED;
  step: 'callback';
  result: OrderResult;
  /** For an order whose cards are to be delivered: the request that they are stored under. */
  cardsOfRequest?: string;
}

export type OrderOutcome = (SupplierAnswer | CallbackAnswer) & { durationMs?: number };

export type RequestKey = Pick<SupplierRequest, 'id' | 'step' | 'supplier' | 'code' | 'identity'>;

export function supplierTask(
  order: Order,
  { id, step, supplier, code, identity }: RequestKey,
  maxCostFen?: number,
): SupplierTask {
  const { id: orderId, platform, outOrderId, traceId, account, quantity, terms } = order;
  return {
    orderId,
    outOrderId,
    platform,
    traceId,
    status: step === 'send' ? OrderStatus.RECEIVED : OrderStatus.CHARGING,
    step,
    supplier,
    supplierIdentity: identity,
    isRecorded: terms.isTest,
    request: {
      requestId: id,
      platform,
      outOrderId,
      product: code,
      account,
      quantity,
      faceValueFen: terms.faceValueFen,
      data: terms.data,
      maxCostFen,
      wantsCards: terms.deliversCards,
    },
  };
}

export function callbackTask(order: Order): CallbackTask {
  const { id: orderId, platform, outOrderId, traceId, account, quantity, terms, progress } = order;
  const succeeded = stateOf(order.status) === 'succeeded';
  const reversedAt = order.status === OrderStatus.CHARGED_NOTIFIED ? progress.reversal?.at : undefined;
  return {
    orderId,
    outOrderId,
    platform,
    traceId,
    status: succeeded ? OrderStatus.CHARGED : OrderStatus.FAILED,
    step: 'callback',
    // With no request no cards are found, and so the callback is not made.
    cardsOfRequest:
      terms.deliversCards && succeeded && reversedAt === undefined ? (progress.request?.id ?? '') : undefined,
    result: {
      orderId,
      outOrderId,
      product: terms.productCode,
      account,
      quantity,
      echo: terms.echo,
      isForCards: terms.deliversCards,
      succeeded,
      reversedAt,
      settledAt: progress.settledAt ?? order.receivedAt,
      ...(succeeded ? { supplierOrderId: progress.request?.supplierOrderId } : { failure: progress.failure }),
    },
  };
}
