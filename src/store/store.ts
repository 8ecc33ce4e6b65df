import type { Message } from '../messages/message.js';
import type { Order } from '../orders/order.js';
import type { Clock } from '../time/clock.js';
import { ActivityStore } from './activity-store.js';
import { AlertStore } from './alert-store.js';
import { Database } from './database.js';
import { DestinationStore } from './destination-store.js';
import type { Dialect } from './dialect.js';
import { DiscrepancyStore } from './discrepancy-store.js';
import type { DatabaseTrouble } from './guard/database-trouble.js';
import { DatabaseGuard } from './guard/guard.js';
import { inspect, inspectWitnesses } from './guard/inspection.js';
import { Stops } from './guard/recovery.js';
import type { WitnessFolder } from './guard/state-folder.js';
import { History } from './history.js';
import { HistoryTallies } from './history-tallies.js';
import { JobRunStore } from './job-run-store.js';
import { messageTable } from './message-rows.js';
import { MessageSearch } from './message-search.js';
import { MessageStore } from './message-store.js';
import { migrate } from './migrations.js';
import { orderTable } from './order-rows.js';
import { OrderSearch } from './order-search.js';
import { OrderStore } from './order-store.js';
import { OrderTallies } from './order-tallies.js';
import { ProcessStore } from './process-store.js';
import { Pruning } from './pruning.js';
import { RecordStore } from './record-store.js';
import { SharedCommits } from './shared-commits.js';
import { StatementFindings } from './statement-findings.js';
import { StatementStore } from './statement-store.js';
import { WholeTables } from './whole-tables.js';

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
  readonly orderRecords: RecordStore<Order>;
  readonly orderSearch: OrderSearch;
  readonly orderTallies: OrderTallies;
  readonly messages: MessageStore;
  readonly messageRecords: RecordStore<Message>;
  readonly messageSearch: MessageSearch;
  readonly destinations: DestinationStore;
  readonly discrepancies: DiscrepancyStore;
  readonly jobRuns: JobRunStore;
  readonly activity: ActivityStore;
  readonly alerts: AlertStore;
  readonly pruning: Pruning;
  readonly statements: StatementStore;
  readonly statementFindings: StatementFindings;
  readonly processes: ProcessStore;
  readonly tables: WholeTables;

  constructor(private readonly database: Database) {
    this.guard = new DatabaseGuard(database);
    this.stops = new Stops(database);
    const commits = new SharedCommits(database, ORDER_COMMITS, this.guard);
    this.history = new History(database, commits);
    this.historyTallies = new HistoryTallies(database);
    this.orders = new OrderStore(database, commits, this.guard);
    this.orderRecords = new RecordStore(database, commits, orderTable);
    this.orderSearch = new OrderSearch(database);
    this.orderTallies = new OrderTallies(database);
    // Commits of their own, so that a flood of messages cannot queue ahead of an order.
    const messageCommits = new SharedCommits(database, MESSAGE_COMMITS);
    this.messages = new MessageStore(database, messageCommits);
    this.messageRecords = new RecordStore(database, messageCommits, messageTable);
    this.messageSearch = new MessageSearch(database);
    this.destinations = new DestinationStore(database);
    this.discrepancies = new DiscrepancyStore(database);
    this.jobRuns = new JobRunStore(database);
    this.activity = new ActivityStore(database);
    this.alerts = new AlertStore(database);
    this.pruning = new Pruning(database);
    this.statements = new StatementStore(database);
    this.statementFindings = new StatementFindings(database);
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
    return (await import('./sqlite.js')).sqliteDialect(url.slice('sqlite:'.length), clock);
  return (await import('./mysql.js')).mysqlDialect(url, clock);
}
