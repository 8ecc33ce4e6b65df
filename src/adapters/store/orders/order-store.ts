import type { DailyLimit, Quota } from '../../../domain/orders/limits.js';
import type { Order } from '../../../domain/orders/order.js';
import { OrderStatus, stateOf } from '../../../domain/orders/status.js';
import { DatabaseUnavailableError } from '../../../engine/records/database-errors.js';
import type { Change } from '../../../engine/records/record.js';
import type { TransactionTime } from '../../../engine/records/record-store.js';
import type { DatabaseGuard } from '../guard/guard.js';
import { insertRecords } from '../records/record-rows.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { BulkOperation, OnQueued, SharedCommits } from '../sql/shared-commits.js';
import { DailyUsage, forgetAmounts } from './daily-limits.js';
import { lockOrder, orderTable, toOrder, toOrderRow } from './order-rows.js';

export interface OrderNumber {
  platform: string;
  outOrderId: string;
}

/** Called if no order is known to have the number, and again if the transaction has to start over. */
type CreateOrder = (time: TransactionTime, exceeded?: DailyLimit) => Change<Order> | undefined;

interface Arriving {
  number: OrderNumber;
  create: CreateOrder;
  quota?: Quota;
  /** Whether this process has made its platform's sum afresh, since its limits were last configured. */
  isCounted?: boolean;
}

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
  admit(
    number: OrderNumber,
    onQueued: OnQueued,
    create: CreateOrder,
    limits?: Pick<Arriving, 'quota' | 'isCounted'>,
  ): Promise<Admitted> {
    return this.commits.submit(admitAll, { number, create, ...limits }, onQueued);
  }

  /** The same for many, in a commit of their own. */
  admitMany(inputs: Arriving[], { dryRun }: { dryRun: boolean }): Promise<Admitted[]> {
    return this.guard.transact((session, time) => (dryRun ? decideAll : admitAll)(session, inputs, time));
  }

  /** Changes a finished order, which may give it a retry record again. False if it has one by now, so that it must be changed through that. */
  reopen(
    id: string,
    revise: (order: Order, time: TransactionTime) => Change<Order> | undefined,
  ): Promise<Change<Order>[] | false> {
    return this.guard.transact(async (session, time) => {
      lockOrder(session, id);
      const locked = session.sql
        .selectFrom('budan_orders')
        .selectAll()
        .where('id', '=', id)
        .modifyEnd(session.dialect.lockClause('wait'));
      const [row] = await session.run(locked);
      const records = await session.count(session.sql.selectFrom('budan_retry_records').where('id', '=', id));
      if (!row || records > 0) return false;
      const subject = toOrder(row);
      const after = revise(subject, time);
      if (!after) return [];
      after.record.retryCount = row.retry_count;
      orderTable.update(session, [{ before: { subject, record: after.record }, after }], time.now);
      insertRecords(session, orderTable.kind, [after], time.now);
      return [after];
    });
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

async function admitAll(session: Session, inputs: Arriving[], time: TransactionTime): Promise<Admitted[]> {
  const results = await decideAll(session, inputs, time);
  const changes = results.flatMap(({ created }) => created ?? []);
  forgetAmounts(
    session,
    changes.map(({ subject }) => subject),
    time.now,
  );
  if (changes.length > 0) insertOrders(session, changes, time.now);
  return results;
}

async function decideAll(session: Session, inputs: Arriving[], time: TransactionTime): Promise<Admitted[]> {
  // A number that is taken after all fails the insert. One that is not inserted must be looked up.
  const numbers = inputs.map(({ number }) => number);
  const quotas = inputs.flatMap(({ quota }) => quota ?? []);
  const isCounted = (platform: string): boolean =>
    inputs.every(({ quota, isCounted }) => isCounted === true || quota?.platform?.platform !== platform);
  const usage = quotas.length > 0 ? await DailyUsage.lock(session, quotas, time.now, isCounted) : undefined;
  const orders = session.isOptimistic ? new Map<string, Order>() : await findAll(session, numbers);
  const results = inputs.map(({ number, create, quota }): Admitted => {
    const held = orders.get(keyOf(number));
    if (held) return { held };
    const created = create(time, quota && usage?.exceededBy(quota));
    if (created) orders.set(keyOf(number), created.subject);
    else if (session.isOptimistic) throw new Error('the order may be a repeat');
    if (quota && created && stateOf(created.subject.status) !== 'failed') usage?.add(quota);
    return { created };
  });
  usage?.store();
  return results;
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
