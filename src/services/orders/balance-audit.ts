import type { WatchMark } from '../../adapters/store/balances/balance-watches.js';
import { watchedAccounts, type WatchedAccount } from '../../adapters/suppliers/accounts.js';
import { balanceShortfall, chargesNeededFrom, judgeBalance } from '../../domain/balances/shortfall.js';
import { DAY_MS } from '../../lib/duration.js';
import type { Logger } from '../../lib/logging/logger.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import type { ServiceContext } from '../operations/context.js';

/** Bounds how much of the history one check reads. */
const LONGEST_GAP_MS = 7 * DAY_MS;

export interface BalanceComparison {
  supplier: string;
  /** What has left the account with no order, and was not reported before. Null if it was not compared. */
  shortfallFen: number | null;
  notCompared: string | null;
  notComparedCode: Reason | null;
}

/** Compares one reading of a balance with the one before. It must be begun before the balance is asked for. */
export class BalanceAudit {
  private constructor(
    private readonly context: ServiceContext,
    private readonly supplier: string,
    private readonly account?: WatchedAccount,
    private readonly mark?: WatchMark,
  ) {}

  static async begin(context: ServiceContext, supplier: string): Promise<BalanceAudit> {
    const accounts = watchedAccounts(context.config.suppliers);
    const account = accounts.find(({ suppliers }) => suppliers.includes(supplier));
    const mark = account && (await context.store.balanceWatches.mark(account.id));
    return new BalanceAudit(context, supplier, account, mark);
  }

  async finish(
    balanceFen: number,
    { dryRun, log }: { dryRun: boolean; log: Logger },
  ): Promise<BalanceComparison> {
    const { account, mark, supplier } = this;
    const notCompared = (reason: Reason): BalanceComparison => ({
      supplier,
      shortfallFen: null,
      ...worded('notCompared', reason),
    });
    if (!account) return notCompared({ code: 'balance-unwatched' });
    if (!mark) return notCompared({ code: 'balance-untrusted' });
    const { store, config } = this.context;

    const longestGapMs = Math.min(LONGEST_GAP_MS, config.retention.history ?? Infinity);
    const before = mark.watch && mark.at - mark.watch.since < longestGapMs ? mark.watch : undefined;
    const shownUntil = mark.at - account.lagMs;
    const debits = await store.balanceWatches.debits(
      { suppliers: account.suppliers, shownUntil, trustedEpoch: mark.trustedEpoch },
      chargesNeededFrom(before, shownUntil),
    );
    const { watch, shortfallFen } = judgeBalance(before, { balanceFen, shownUntil, debits });

    if (!dryRun) {
      const found = shortfallFen
        ? [balanceShortfall(supplier, { shortfallFen, balanceFen, at: mark.at })]
        : [];
      if (!(await store.balanceWatches.advance(mark, watch, found)))
        return notCompared({ code: 'balance-overtaken' });
      for (const { id, kind, amountFen } of found)
        log.error({ supplier, kind, id, amountFen }, 'discrepancy found');
    }
    if (!before) return notCompared({ code: 'balance-first-reading' });
    if (shortfallFen !== null) return { supplier, shortfallFen, ...worded('notCompared', null) };
    log.warn({ supplier }, 'the balance cannot be compared, since an order has no cost, price or face value');
    return notCompared({ code: 'balance-cost-unknown' });
  }
}

export function forgetUnwatchedAccounts({ store, config }: ServiceContext): Promise<void> {
  return store.balanceWatches.keepOnly(watchedAccounts(config.suppliers).map(({ id }) => id));
}
