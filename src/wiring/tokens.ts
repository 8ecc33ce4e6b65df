import { Token } from 'typedi';
import type { Logger } from '../logging/logger.js';
import type { Intake } from '../orders/intake.js';
import type { Notifications } from '../orders/notifications.js';
import type { Operator } from '../orders/operator.js';
import type { Order } from '../orders/order.js';
import type { OrderRunner } from '../orders/order-runner.js';
import type { OrderOutcome, OrderTask } from '../orders/task.js';
import type { Backlog } from '../retry/backlog.js';
import type { Destinations } from '../retry/destinations.js';
import type { Sweep } from '../retry/sweep.js';
import type { Store } from '../store/store.js';
import type { Setup } from './setup.js';

/** A function, since a reload replaces the setup. */
export const SETUP = new Token<() => Setup>('setup');
export const LOG = new Token<Logger>('log');
export const STORE = new Token<Store>('store');
export const DESTINATIONS = new Token<Destinations>('destinations');
export const RUNNER = new Token<OrderRunner>('runner');
export const BACKLOG = new Token<Backlog<Order, OrderTask, OrderOutcome>>('backlog');
export const INTAKE = new Token<Intake>('intake');
export const NOTIFICATIONS = new Token<Notifications>('notifications');
export const SWEEP = new Token<Sweep<Order, OrderTask, OrderOutcome>>('sweep');
export const OPERATOR = new Token<Operator>('operator');
