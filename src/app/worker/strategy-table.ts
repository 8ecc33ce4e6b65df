import { Token, type ContainerInstance } from 'typedi';
import { CallbackFailureStrategy } from '../../../strategies/callback-failure.js';
import { CallbackSuccessStrategy } from '../../../strategies/callback-success.js';
import { CheckSupplierStrategy } from '../../../strategies/check-supplier.js';
import type { PushMessageStrategy } from '../../../strategies/push-message.js';
import { RechargeStrategy } from '../../../strategies/recharge.js';
import type { Platform } from '../../domain/orders/platform.js';
import { OrderStatus, type UnfinishedStatus } from '../../domain/orders/status.js';
import type { Supplier } from '../../domain/orders/supplier.js';
import type { FailedOrderStrategy } from '../../domain/orders/task.js';
import type { Registry } from '../../lib/registry.js';

export const SUPPLIERS = new Token<Registry<Supplier>>('suppliers');
export const PLATFORMS = new Token<Registry<Platform>>('platforms');
export const PUSH_MESSAGE = new Token<PushMessageStrategy>('push-message');

interface Binding {
  token: Token<FailedOrderStrategy>;
  builtIn: (container: ContainerInstance) => FailedOrderStrategy;
}

/** From the status enum to the container's token, and to what the token gives unless the user says otherwise. */
export const STRATEGIES: Record<UnfinishedStatus, Binding> = {
  [OrderStatus.RECEIVED]: bind('recharge', (container) => new RechargeStrategy(container.get(SUPPLIERS))),
  [OrderStatus.CHARGING]: bind(
    'check-supplier',
    (container) => new CheckSupplierStrategy(container.get(SUPPLIERS)),
  ),
  [OrderStatus.CHARGED]: bind(
    'callback-success',
    (container) => new CallbackSuccessStrategy(container.get(PLATFORMS)),
  ),
  [OrderStatus.FAILED]: bind(
    'callback-failure',
    (container) => new CallbackFailureStrategy(container.get(PLATFORMS)),
  ),
};

/** The user's own, if the configuration names one for this status. */
export function strategyFor(status: UnfinishedStatus, container: ContainerInstance): FailedOrderStrategy {
  return container.get(STRATEGIES[status].token);
}

function bind(name: string, builtIn: Binding['builtIn']): Binding {
  return { token: new Token(name), builtIn };
}
