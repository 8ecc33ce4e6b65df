import { Token } from 'typedi';
import type { Logger } from '../logging/logger.js';
import type { Inboxes } from '../messages/inboxes.js';
import type { MessageEngine } from '../messages/message-runner.js';
import type { MessageOperator } from '../messages/operator.js';
import type { PostOffice } from '../messages/post-office.js';
import type { Intake } from '../orders/intake.js';
import type { Notifications } from '../orders/notifications.js';
import type { Operator } from '../orders/operator.js';
import type { OrderEngine } from '../orders/order-runner.js';
import type { Destinations } from '../retry/destinations.js';
import type { Reconciler } from '../statements/reconciler.js';
import type { Store } from '../store/store.js';
import type { Setup } from './setup.js';

/** A function, since a reload replaces the setup. */
export const SETUP = new Token<() => Setup>('setup');
export const LOG = new Token<Logger>('log');
export const STORE = new Token<Store>('store');
export const DESTINATIONS = new Token<Destinations>('destinations');

export const ORDER_ENGINE = new Token<OrderEngine>('order engine');
export const INTAKE = new Token<Intake>('intake');
export const NOTIFICATIONS = new Token<Notifications>('notifications');
export const OPERATOR = new Token<Operator>('operator');
export const RECONCILER = new Token<Reconciler>('reconciler');

export const MESSAGE_ENGINE = new Token<MessageEngine>('message engine');
export const POST_OFFICE = new Token<PostOffice>('post office');
export const INBOXES = new Token<Inboxes>('inboxes');
export const MESSAGE_OPERATOR = new Token<MessageOperator>('message operator');

/** One for each kind of subject. */
export const ENGINES = [ORDER_ENGINE, MESSAGE_ENGINE] as Token<OrderEngine | MessageEngine>[];
