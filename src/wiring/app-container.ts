import { ContainerInstance, type Token } from 'typedi';
import type { Config } from '../config/schema.js';
import { Inboxes } from '../messages/inboxes.js';
import { createMessageRunner } from '../messages/message-runner.js';
import { MessageOperator } from '../messages/operator.js';
import { PostOffice } from '../messages/post-office.js';
import { discrepancyRaiser } from '../orders/discrepancy-log.js';
import { Intake } from '../orders/intake.js';
import { Notifications } from '../orders/notifications.js';
import { Operator } from '../orders/operator.js';
import { createOrderRunner, type PerformOrderTask } from '../orders/order-runner.js';
import type { OrderRules } from '../orders/rules.js';
import { SupplierInquiry } from '../orders/supplier-inquiry.js';
import { Destinations } from '../retry/destinations.js';
import { Engine } from '../retry/engine.js';
import type { Surroundings } from '../retry/runner.js';
import { Reconciler } from '../statements/reconciler.js';
import type { Store } from '../store/store.js';
import { watchDatabase } from './database-watch.js';
import { performWith, pushWith, type Setup } from './setup.js';
import {
  DESTINATIONS,
  INBOXES,
  INTAKE,
  LOG,
  MESSAGE_ENGINE,
  MESSAGE_OPERATOR,
  NOTIFICATIONS,
  OPERATOR,
  ORDER_ENGINE,
  POST_OFFICE,
  RECONCILER,
  SETUP,
  STORE,
} from './tokens.js';

/** The main thread's parts. */
export function createAppContainer(
  setup: () => Setup,
  store: Store,
  { log, clock, random }: Omit<Surroundings, 'destinations'>,
): ContainerInstance {
  const destinations = new Destinations(clock)
    .configure(setup().limits)
    .on('breaker', (destination, isClosed) => {
      log[isClosed ? 'info' : 'warn'](
        { destination },
        isClosed ? 'circuit breaker closed' : 'circuit breaker opened',
      );
    });
  const surroundings = { destinations, clock, random, log };
  const config = (): Config => setup().config;
  const rules = (): OrderRules => setup().rules;
  const perform: PerformOrderTask = (task, attempt) => performWith(setup(), task, attempt);
  const inquiry = new SupplierInquiry(perform, rules, surroundings);
  const raise = discrepancyRaiser(store.discrepancies, log);

  const parts = new ContainerInstance('app');
  const provide = <Part>(id: Token<Part>, factory: () => Part): unknown => parts.set({ id, factory });
  provide(SETUP, () => setup);
  provide(LOG, () => log);
  provide(STORE, () => store);
  provide(DESTINATIONS, () => destinations);

  const orders = createOrderRunner(rules, perform, store.orderRecords, surroundings);
  provide(ORDER_ENGINE, () => new Engine(orders, { canReroute: true }));
  provide(INTAKE, () => new Intake(store.orders, orders, rules, raise));
  provide(NOTIFICATIONS, () => new Notifications(store, orders, inquiry, raise));
  provide(OPERATOR, () => new Operator(orders, store, inquiry, rules));
  provide(RECONCILER, () => new Reconciler(rules, store, parts.get(ORDER_ENGINE)));
  parts.get(NOTIFICATIONS).followRunner();
  watchDatabase(store.guard, parts.get(ORDER_ENGINE), log);

  const messages = createMessageRunner(
    config,
    (task, attempt) => pushWith(setup(), task, attempt),
    store.messageRecords,
    surroundings,
  );
  provide(MESSAGE_ENGINE, () => new Engine(messages, { canReroute: false }));
  provide(POST_OFFICE, () => new PostOffice(store.messages, messages, config));
  provide(INBOXES, () => new Inboxes(messages));
  provide(MESSAGE_OPERATOR, () => new MessageOperator(messages, store));
  return parts;
}
