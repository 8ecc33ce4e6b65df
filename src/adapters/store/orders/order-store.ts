import type { Order } from '../../../domain/orders/order.js';
import { OrderStatus } from '../../../domain/orders/status.js';
import { DatabaseUnavailableError } from '../../../engine/records/database-errors.js';
import type { Change } from '../../../engine/records/record.js';
import type { TransactionTime } from '../../../engine/records/record-store.js';
import type { DatabaseGuard } from '../guard/guard.js';
import { insertRecords } from '../records/record-rows.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { BulkOperation, OnQueued, SharedCommits } from '../sql/shared-commits.js';
import { orderTable, toOrder, toOrderRow } from './order-rows.js';

export interface OrderNumber {
  platform: string;
  outOrderId: string;
}

/** Called if no order is known to have the number, and again if the transaction has to start over. */
type CreateOrder = (time: TransactionTime) => Change<Order> | undefined;

export interface Admitted {
  held?: Order;
  created?: Change<Order>;
}

/** The way in for orders. Later writes go through their retry records. */
export class OrderStore {
  constructor(
    private readonly database: Database,
    private readonly commits: SharedCommits,
    private readonly guard: DatabaseGuard,
  ) {}

  /** Stores an order with its retry record, unless its number is taken. */
  admit(number: OrderNumber, onQueued: OnQueued, create: CreateOrder): Promise<Admitted> {
    return this.commits.submit(admitAll, { number, create }, onQueued);
  }

  /** The same for many, in a commit of their own. */
  admitMany(
    inputs: { number: OrderNumber; create: CreateOrder }[],
    { dryRun }: { dryRun: boolean },
  ): Promise<Admitted[]> {
    return this.guard.transact((session, time) => (dryRun ? decideAll : admitAll)(session, inputs, time));
  }

  findById(id: string): Promise<Order | undefined> {
    return this.database.read(async (session) => (await orderTable.load(session, [id])).get(id));
  }

  /** A platform refunds on a failure or on "no such order", so those are given only after a witnessed commit. */
  async find(platform: string, outOrderId: string): Promise<Order | undefined> {
    const number = { platform, outOrderId };
    const order = await this.database.read(async (session) =>
      (await findAll(session, [number])).get(keyOf(number)),
    );
    if (order && order.status !== OrderStatus.FAILED) return order;
    const isHalted = await this.commits.submit(tellIfHalted, undefined);
    if (isHalted && !order) throw new DatabaseUnavailableError('it may have forgotten the order');
    return order;
  }
}

const tellIfHalted: BulkOperation<undefined, boolean> = (_, inputs, { trust }) =>
  Promise.resolve(inputs.map(() => trust.isHalted));

async function admitAll(
  session: Session,
  inputs: { number: OrderNumber; create: CreateOrder }[],
  time: TransactionTime,
): Promise<Admitted[]> {
  const results = await decideAll(session, inputs, time);
  const changes = results.flatMap(({ created }) => created ?? []);
  if (changes.length > 0) insertOrders(session, changes, time.now);
  return results;
}

async function decideAll(
  session: Session,
  inputs: { number: OrderNumber; create: CreateOrder }[],
  time: TransactionTime,
): Promise<Admitted[]> {
  // A number that is taken after all fails the insert. One that is not inserted must be looked up.
  const numbers = inputs.map(({ number }) => number);
  const orders = session.isOptimistic ? new Map<string, Order>() : await findAll(session, numbers);
  return inputs.map(({ number, create }): Admitted => {
    const held = orders.get(keyOf(number));
    if (held) return { held };
    const created = create(time);
    if (created) orders.set(keyOf(number), created.subject);
    else if (session.isOptimistic) throw new Error('the order may be a repeat');
    return { created };
  });
}

export function insertOrders(session: Session, changes: Change<Order>[], now: number): void {
  // In one order on every node, so that two who race for the same numbers do not deadlock.
  const rows = changes
    .map((change) => toOrderRow(change, now))
    .sort((a, b) => (a.out_order_id < b.out_order_id ? -1 : 1));
  session.defer(session.dialect.insert('budan_orders', rows));
  insertRecords(session, orderTable.kind, changes, now);
}

async function findAll(session: Session, numbers: OrderNumber[]): Promise<Map<string, Order>> {
  const outOrderIds = numbers.map(({ outOrderId }) => outOrderId);
  const rows = await session.run(
    session.sql
      .selectFrom('budan_orders')
      .selectAll()
      .where('out_order_id', 'in', session.dialect.list(outOrderIds)),
  );
  return new Map(rows.map(toOrder).map((order) => [keyOf(order), order]));
}

function keyOf({ platform, outOrderId }: OrderNumber): string {
  return `${platform} ${outOrderId}`;
}
