import type { Config } from '../adapters/settings/schema.js';
import type { Store } from '../adapters/store/store.js';
import { Destinations } from '../engine/destinations/destinations.js';
import { Engine } from '../engine/engine.js';
import type { Runtime } from '../engine/runner.js';
import { CardVault } from './cards/card-vault.js';
import { AccessTokens } from './credentials/access-tokens.js';
import { MessageIntake } from './messages/intake.js';
import { messageKind, type MessageEngine } from './messages/message-engine.js';
import { MessageOperations } from './messages/operations.js';
import { MessagePulls } from './messages/pulls.js';
import { watchDatabase } from './monitoring/database-watch.js';
import type { ServiceContext, Setup } from './operations/context.js';
import { OrderIntake } from './orders/intake.js';
import { Notifications } from './orders/notifications.js';
import { OrderOperations } from './orders/operations.js';
import { orderKind, type OrderEngine } from './orders/order-engine.js';
import { Reversals } from './orders/reversals.js';
import { RouteMonitor } from './orders/route-monitor.js';
import { SupplierInquiry } from './orders/supplier-inquiry.js';
import { StatementFetcher } from './statements/fetcher.js';
import { Reconciler } from './statements/reconciler.js';

/** All that can be asked of one process. The ways in and the jobs are given this. */
export class Services implements ServiceContext {
  readonly runtime: Runtime;
  readonly accessTokens: AccessTokens;
  readonly cards: CardVault;
  readonly routeMonitor: RouteMonitor;
  readonly orderEngine: OrderEngine;
  readonly orderIntake: OrderIntake;
  readonly orderOperations: OrderOperations;
  readonly notifications: Notifications;
  readonly reconciler: Reconciler;
  readonly statementFetcher: StatementFetcher;
  readonly messageEngine: MessageEngine;
  readonly messageIntake: MessageIntake;
  readonly messageOperations: MessageOperations;
  readonly messagePulls: MessagePulls;

  /** `setup` is a function, since a reload replaces it. */
  constructor(
    readonly setup: () => Setup,
    readonly store: Store,
    { log, clock, random }: Omit<Runtime, 'destinations'>,
  ) {
    const destinations = new Destinations(clock)
      .configure(setup().limits)
      .on('breaker', (destination, isClosed) => {
        if (isClosed) log.info({ destination }, 'circuit breaker closed');
        else log.warn({ destination }, 'circuit breaker opened');
      });
    this.runtime = { destinations, clock, random, log };
    watchDatabase(store.guard, this.runtime);

    this.accessTokens = new AccessTokens(setup, store.tokens, this.runtime);
    this.cards = new CardVault(setup, store, this.runtime);
    const inquiry = new SupplierInquiry(setup, this.cards, this.runtime);
    this.routeMonitor = new RouteMonitor(setup, store.routes, this.runtime);
    this.orderEngine = new Engine(
      orderKind(setup, this.accessTokens, this.cards, clock, this.routeMonitor.conditions),
      store.orderRecords,
      this.runtime,
    );
    this.orderEngine.events.on('committed', (change) => this.routeMonitor.note(change));
    this.orderIntake = new OrderIntake(store, this.orderEngine, setup);
    const reversals = new Reversals(store, this.orderEngine, this.orderIntake, inquiry, setup);
    this.orderOperations = new OrderOperations(store, this.orderEngine, inquiry, reversals, setup);
    this.notifications = new Notifications(store, this.orderEngine, inquiry, reversals);
    this.reconciler = new Reconciler(setup, store, this.orderEngine);
    this.statementFetcher = new StatementFetcher(setup, store, this.reconciler, this.runtime);

    this.messageEngine = new Engine(messageKind(setup), store.messageRecords, this.runtime);
    this.messageIntake = new MessageIntake(store.messages, this.messageEngine, () => this.config);
    this.messageOperations = new MessageOperations(store, this.messageEngine, () => this.config);
    this.messagePulls = new MessagePulls(this.messageEngine, store.messageRecords);
  }

  get config(): Config {
    return this.setup().config;
  }

  get engines(): [OrderEngine, MessageEngine] {
    return [this.orderEngine, this.messageEngine];
  }

  /** Lets the orders go on that were parked while nothing vouched for the database. */
  async releaseVouchedOrders(): Promise<void> {
    if (this.store.guard.isVouchedFor) await this.orderEngine.sweep.restore('unvouched');
  }

  /** Claims nothing more, and records the calls in flight. False if some outcome could not be recorded. */
  async drain(): Promise<boolean> {
    this.runtime.destinations.stop();
    const parts = [...this.engines, this.accessTokens];
    const wereDrained = await Promise.all(parts.map((part) => part.stop()));
    this.cards.close();
    return !wereDrained.includes(false);
  }
}
