import { ContainerInstance, type Token } from 'typedi';
import { discrepancyRaiser } from '../orders/discrepancy-log.js';
import { Intake } from '../orders/intake.js';
import { Notifications } from '../orders/notifications.js';
import { Operator } from '../orders/operator.js';
import { createOrderRunner, type PerformOrderTask } from '../orders/order-runner.js';
import type { OrderRules } from '../orders/rules.js';
import { SupplierInquiry } from '../orders/supplier-inquiry.js';
import { Backlog } from '../retry/backlog.js';
import { Destinations } from '../retry/destinations.js';
import type { Surroundings } from '../retry/runner.js';
import { Sweep } from '../retry/sweep.js';
import type { Store } from '../store/store.js';
import { performWith, type Setup } from './setup.js';
import {
  BACKLOG,
  DESTINATIONS,
  INTAKE,
  LOG,
  NOTIFICATIONS,
  OPERATOR,
  RUNNER,
  SETUP,
  STORE,
  SWEEP,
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
  provide(RUNNER, () => createOrderRunner(rules, perform, store.orderRecords, surroundings));
  provide(BACKLOG, () => new Backlog(parts.get(RUNNER)));
  provide(SWEEP, () => new Sweep(parts.get(RUNNER)));
  provide(INTAKE, () => new Intake(store.orders, parts.get(RUNNER), rules, raise));
  provide(NOTIFICATIONS, () => new Notifications(store, parts.get(RUNNER), inquiry, raise));
  provide(OPERATOR, () => new Operator(parts.get(RUNNER), store, inquiry, rules));
  parts.get(NOTIFICATIONS).followRunner();
  return parts;
}
