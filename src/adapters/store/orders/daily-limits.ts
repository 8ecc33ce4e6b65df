// Holds arriving orders to the daily limits, inside the commit that stores them.
import { sql } from 'kysely';
import { amountOf, type DailyLimit, type Quota } from '../../../domain/orders/limits.js';
import type { Order } from '../../../domain/orders/order.js';
import { OrderStatus } from '../../../domain/orders/status.js';
import { DAY_MS } from '../../../lib/duration.js';
import type { DaySpan } from '../../../lib/time/zoned-time.js';
import { isInRange, idRangeOf } from '../search/id-range.js';
import { tableThrough } from '../search/indexes.js';
import type { Session } from '../sql/session.js';

const FAILED = [OrderStatus.FAILED, OrderStatus.FAILED_NOTIFIED];
/** No platform has this name. */
const LOCK = { platform: '', from_at: 0, until_at: 0, amount_fen: 0 };
/** As `amountOf`. */
const AMOUNT = sql<number>`case when json_extract(o.terms, '$.makesGood') is null
  then coalesce(o.price_fen, json_extract(o.terms, '$.faceValueFen') * o.quantity, 0) else 0 end`;

/** What the accounts and platforms of some orders have used of their day. No other commit adds to that until this one ends. */
export class DailyUsage {
  private readonly orderCounts = new Map<string, number>();
  private readonly amounts = new Map<string, { storedFen: number | undefined; fen: number }>();

  private constructor(
    private readonly session: Session,
    private readonly day: DaySpan,
  ) {}

  /** A platform's amount is kept as a sum. Unless it `isCounted`, that may lack the orders of a time with no limit, and is made afresh. */
  static async lock(
    session: Session,
    quotas: Quota[],
    now: number,
    isCounted: (platform: string) => boolean,
  ): Promise<DailyUsage | undefined> {
    const [first] = quotas;
    if (!first) return undefined;
    lockAmounts(session);
    const usage = new DailyUsage(session, first.dayAt(now));
    const platforms = new Set(quotas.flatMap(({ platform }) => platform?.platform ?? []));
    await Promise.all([
      usage.countOrders(quotas.flatMap(({ account }) => account?.account ?? [])),
      ...[...platforms].sort().map((platform) => usage.readAmount(platform, isCounted(platform))),
    ]);
    return usage;
  }

  exceededBy({ account, platform }: Quota): DailyLimit | undefined {
    if (account && (this.orderCounts.get(keyOf(account)) ?? 0) >= account.maxOrders)
      return 'ordersPerAccountPerDay';
    const usedFen = platform && this.amounts.get(platform.platform)?.fen;
    return platform && (usedFen ?? 0) + platform.amountFen > platform.maxFen ? 'yuanPerDay' : undefined;
  }

  add({ account, platform }: Quota): void {
    if (account) this.orderCounts.set(keyOf(account), (this.orderCounts.get(keyOf(account)) ?? 0) + 1);
    const amount = platform && this.amounts.get(platform.platform);
    if (amount) amount.fen += platform.amountFen;
  }

  /** By difference, since this commit may also have failed an order. */
  store(): void {
    const { session, day } = this;
    for (const [platform, { storedFen, fen }] of this.amounts) {
      if (storedFen !== undefined) {
        addToDay(session, platform, day.from, fen - storedFen);
        continue;
      }
      session.defer(
        session.sql
          .deleteFrom('budan_daily_amounts')
          .where('platform', '=', platform)
          .where('from_at', '<', day.from - DAY_MS),
      );
      session.defer(
        session.dialect.insert('budan_daily_amounts', [
          { platform, from_at: day.from, until_at: day.until, amount_fen: fen },
        ]),
      );
    }
  }

  private async countOrders(accounts: string[]): Promise<void> {
    if (accounts.length === 0) return;
    const { session, day } = this;
    const counts = session.sql
      .selectFrom(tableThrough(session, 'budan_orders', 'o', 'budan_orders_by_account'))
      .select(({ fn }) => ['o.product', 'o.account', fn.countAll<number>().as('count')])
      .where('o.account', 'in', session.dialect.list(accounts))
      .where(isInRange('o.id', idRangeOf(day.from, day.until)))
      .where('o.status', 'not in', FAILED)
      .where(sql`json_extract(o.terms, '$.makesGood')`, 'is', null)
      .groupBy(['o.account', 'o.product']);
    for (const row of await session.run(counts)) this.orderCounts.set(keyOf(row), row.count);
  }

  private async readAmount(platform: string, isCounted: boolean): Promise<void> {
    const { session, day } = this;
    const stored = session.sql
      .selectFrom('budan_daily_amounts')
      .select('amount_fen')
      .where('platform', '=', platform)
      .where('from_at', '=', day.from)
      .modifyEnd(session.dialect.lockClause('wait'));
    const sum = session.sql
      .selectFrom(tableThrough(session, 'budan_orders', 'o', 'budan_orders_by_platform'))
      .select(({ fn }) => fn.sum(AMOUNT).as('fen'))
      .where('o.platform', '=', platform)
      .where('o.received_at', '>=', day.from)
      .where('o.received_at', '<=', day.until)
      .where('o.status', 'not in', FAILED);
    // In one trip, so that no other write of this commit comes between the two.
    const [[row], counted] = await Promise.all([
      session.run(stored),
      isCounted ? undefined : session.run(sum),
    ]);
    const [total] = counted ?? (row ? [{ fen: row.amount_fen }] : await session.run(sum));
    this.amounts.set(platform, { storedFen: row?.amount_fen, fen: Number(total?.fen) });
  }
}

/** An order that fails gives its amount back to its day. */
export function releaseAmounts(session: Session, failed: Order[]): void {
  for (const order of failed) addToDay(session, order.platform, order.receivedAt, -amountOf(order));
}

/** An import adds to no sum, so the next arrival makes those of its platforms afresh. */
export function forgetAmounts(session: Session, created: Order[], now: number): void {
  const recent = created.filter(({ terms, receivedAt }) => terms.isImported && receivedAt > now - 2 * DAY_MS);
  if (recent.length === 0) return;
  lockAmounts(session);
  const platforms = [...new Set(recent.map(({ platform }) => platform))];
  session.defer(session.sql.deleteFrom('budan_daily_amounts').where('platform', 'in', platforms));
}

/** A write, since some servers take no lock for a read. */
function lockAmounts(session: Session): void {
  session.defer(session.dialect.insert('budan_daily_amounts', [LOCK], ['amount_fen']));
}

function addToDay(session: Session, platform: string, time: number, fen: number): void {
  if (fen === 0) return;
  session.defer(
    session.sql
      .updateTable('budan_daily_amounts')
      .set((row) => ({ amount_fen: row('amount_fen', '+', fen) }))
      .where('platform', '=', platform)
      .where('from_at', '<=', time)
      .where('until_at', '>=', time),
  );
}

function keyOf({ product, account }: { product: string; account: string }): string {
  return JSON.stringify([product, account]);
}
