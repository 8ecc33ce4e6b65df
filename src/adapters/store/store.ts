import type { Message } from '../../domain/messages/message.js';
import type { Order } from '../../domain/orders/order.js';
import type { DatabaseTrouble } from '../../domain/views/status.js';
import type { Clock } from '../../lib/time/clock.js';
import { BalanceWatches } from './balances/balance-watches.js';
import { CardSeals } from './cards/card-seals.js';
import { CardStock } from './cards/card-stock.js';
import { OrderCards } from './cards/order-cards.js';
import { StockSales } from './cards/stock-sales.js';
import { TokenStore } from './credentials/token-store.js';
import { DatabaseGuard } from './guard/guard.js';
import { inspect, inspectWitnesses } from './guard/inspection.js';
import { Stops } from './guard/recovery.js';
import type { WitnessFolder } from './guard/state-folder.js';
import { Pruning } from './maintenance/pruning.js';
import { WholeTables } from './maintenance/whole-tables.js';
import { messageTable } from './messages/message-rows.js';
import { MessageSearch } from './messages/message-search.js';
import { MessageStore } from './messages/message-store.js';
import { migrate } from './migrations/migrate.js';
import { ActivityStore } from './monitoring/activity-store.js';
import { AlertStore } from './monitoring/alert-store.js';
import { DestinationStore } from './monitoring/destination-store.js';
import { HistoryTallies } from './monitoring/history-tallies.js';
import { JobRunStore } from './monitoring/job-run-store.js';
import { ProcessStore } from './monitoring/process-store.js';
import { RouteStore } from './monitoring/route-store.js';
import { orderTable } from './orders/order-rows.js';
import { OrderSearch } from './orders/order-search.js';
import { OrderStore } from './orders/order-store.js';
import { OrderTallies } from './orders/order-tallies.js';
import { History } from './records/history.js';
import { SqlRecordStore } from './records/record-store.js';
import { Database } from './sql/database.js';
import type { Dialect } from './sql/dialect.js';
import { SharedCommits } from './sql/shared-commits.js';
import { BookTallies } from './statements/book-tallies.js';
import { BookedOrders } from './statements/booked-orders.js';
import { DiscrepancyStore } from './statements/discrepancy-store.js';
import { LinePruning } from './statements/line-pruning.js';
import { FetchStore } from './statements/fetch-store.js';
import { StatementFindings } from './statements/statement-findings.js';
import { StatementLines } from './statements/statement-lines.js';
import { StatementStore } from './statements/statement-store.js';

const ORDER_COMMITS = { writes: 256, arrivalsBesideWork: 64 };
/** A write may carry 64 KiB, twice that when escaped, and MariaDB takes 16 MiB in one trip. */
const MESSAGE_COMMITS = { writes: 64, arrivalsBesideWork: 40 };

/** Everything that budan keeps, in SQLite or MySQL. */
export class Store {
  readonly guard: DatabaseGuard;
  readonly stops: Stops;
  readonly history: History;
  readonly historyTallies: HistoryTallies;
  readonly orders: OrderStore;
  readonly orderRecords: SqlRecordStore<Order>;
  readonly orderSearch: OrderSearch;
  readonly orderTallies: OrderTallies;
  readonly orderCards: OrderCards;
  readonly cardStock: CardStock;
  readonly cardSeals: CardSeals;
  readonly stockSales = new StockSales();
  readonly messages: MessageStore;
  readonly messageRecords: SqlRecordStore<Message>;
  readonly messageSearch: MessageSearch;
  readonly destinations: DestinationStore;
  readonly bookTallies: BookTallies;
  readonly balanceWatches: BalanceWatches;
  readonly discrepancies: DiscrepancyStore;
  readonly jobRuns: JobRunStore;
  readonly activity: ActivityStore;
  readonly routes: RouteStore;
  readonly alerts: AlertStore;
  readonly tokens: TokenStore;
  readonly pruning: Pruning;
  readonly statements: StatementStore;
  readonly statementLines: StatementLines;
  readonly linePruning: LinePruning;
  readonly bookedOrders: BookedOrders;
  readonly statementFindings: StatementFindings;
  readonly fetches: FetchStore;
  readonly processes: ProcessStore;
  readonly tables: WholeTables;

  constructor(private readonly database: Database) {
    this.guard = new DatabaseGuard(database);
    this.stops = new Stops(database);
    const commits = new SharedCommits(database, ORDER_COMMITS, this.guard);
    this.history = new History(database, commits);
    this.historyTallies = new HistoryTallies(database);
    this.orders = new OrderStore(database, commits, this.guard);
    this.orderRecords = new SqlRecordStore(database, commits, {
      ...orderTable,
      reserve: (session, orders, time) => this.stockSales.reserve(session, orders, time),
    });
    this.orderSearch = new OrderSearch(database);
    this.orderTallies = new OrderTallies(database);
    this.orderCards = new OrderCards(database, this.guard);
    this.cardStock = new CardStock(database, this.guard);
    this.cardSeals = new CardSeals(database);
    // Commits of their own, so that a flood of messages cannot queue ahead of an order.
    const messageCommits = new SharedCommits(database, MESSAGE_COMMITS);
    this.messages = new MessageStore(database, messageCommits);
    this.messageRecords = new SqlRecordStore(database, messageCommits, messageTable);
    this.messageSearch = new MessageSearch(database);
    this.destinations = new DestinationStore(database);
    this.bookTallies = new BookTallies(database);
    this.balanceWatches = new BalanceWatches(database, this.guard);
    this.discrepancies = new DiscrepancyStore(database);
    this.jobRuns = new JobRunStore(database);
    this.activity = new ActivityStore(database);
    this.routes = new RouteStore(database);
    this.alerts = new AlertStore(database);
    this.tokens = new TokenStore(database);
    this.pruning = new Pruning(database);
    this.statementLines = new StatementLines(database);
    this.statements = new StatementStore(database, this.statementLines);
    this.linePruning = new LinePruning(database, this.statementLines);
    this.bookedOrders = new BookedOrders(database);
    this.statementFindings = new StatementFindings(database);
    this.fetches = new FetchStore(database);
    this.processes = new ProcessStore(database);
    this.tables = new WholeTables(database);
  }

  /** Opens `sqlite:PATH` or `mysql://…`, and migrates it. */
  static async open(url: string, clock: Clock): Promise<Store> {
    const database = new Database(await dialectFor(url, clock), clock);
    try {
      await database.read((session) => session.dialect.checkServer(session));
      await migrate(database);
    } catch (error) {
      await database.dialect.close();
      throw error;
    }
    return new Store(database);
  }

  /** By the database's clock. */
  now(): Promise<number> {
    return this.database.read((session) => session.now());
  }

  /** What this process has run into, or else what anybody can see. */
  async trouble(folder: WitnessFolder): Promise<DatabaseTrouble | undefined> {
    return this.guard.trouble ?? (await inspect(this.database, folder));
  }

  /** Whether it is stopped, or lacks a witness that it needs. */
  troubleAtRest(folder: WitnessFolder): Promise<DatabaseTrouble | undefined> {
    return inspectWitnesses(this.database, folder);
  }

  close(): Promise<void> {
    return this.database.dialect.close();
  }
}

/** Loads only the driver that is needed. */
export async function dialectFor(url: string, clock: Clock): Promise<Dialect> {
  if (url.startsWith('sqlite:'))
    return (await import('./sqlite/dialect.js')).sqliteDialect(url.slice('sqlite:'.length), clock);
  return (await import('./mysql/dialect.js')).mysqlDialect(url, clock);
}
