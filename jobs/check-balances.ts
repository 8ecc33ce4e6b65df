import { z } from 'zod';
import { identifier, switchedOn } from '../src/input/fields.js';
import { InputError, validate } from '../src/input/input-error.js';
import type { Logger } from '../src/logging/logger.js';
import { supplierDestination } from '../src/orders/destination.js';
import type { OrderRules } from '../src/orders/rules.js';
import type { Destinations } from '../src/retry/destinations.js';
import type { Job } from '../src/retry/job.js';
import type { DestinationStore } from '../src/store/destination-store.js';
import type { BalanceAnswer } from '../src/suppliers/balance.js';
import { isLowBalance } from '../src/suppliers/supplier.js';

interface Finding {
  supplier: string;
  balanceFen: number | null;
  low: boolean;
  error: string | null;
}

/** Asks the suppliers that can tell what is left in the account, and stores it for `status`. */
export class CheckBalances implements Job {
  readonly parameters = z.strictObject({ supplier: identifier.optional(), dryRun: switchedOn });

  constructor(
    private readonly rules: () => OrderRules,
    private readonly askBalance: (supplier: string) => Promise<BalanceAnswer>,
    private readonly destinations: Destinations,
    private readonly store: DestinationStore,
    private readonly log: Logger,
  ) {}

  async tick(): Promise<void> {
    await this.checkAll(
      this.ableSuppliers.filter((name) => !this.destinations.isPaused(supplierDestination(name))),
    );
  }

  /** A person may want to see a top-up arrive before they resume, so paused suppliers are asked too. */
  async run(given: unknown): Promise<{ suppliers: Finding[]; failed: number }> {
    const { supplier, dryRun } = validate(this.parameters, given, 'the parameters');
    if (supplier !== undefined && !this.ableSuppliers.includes(supplier)) {
      throw new InputError(`supplier ${supplier} is not configured, or cannot tell its balance`);
    }
    const suppliers = await this.checkAll(supplier === undefined ? this.ableSuppliers : [supplier], dryRun);
    return { suppliers, failed: suppliers.filter(({ error }) => error !== null).length };
  }

  private get ableSuppliers(): string[] {
    return [...this.rules().suppliers]
      .filter(([, { canTellBalance }]) => canTellBalance)
      .map(([name]) => name);
  }

  private checkAll(suppliers: string[], dryRun = false): Promise<Finding[]> {
    return Promise.all(suppliers.map((supplier) => this.check(supplier, dryRun)));
  }

  private async check(supplier: string, dryRun: boolean): Promise<Finding> {
    const answer = await this.askBalance(supplier);
    if (!('balanceFen' in answer)) {
      this.log.warn({ supplier, cause: answer.message }, 'could not check the balance');
      return { supplier, balanceFen: null, low: false, error: answer.message };
    }
    const { balanceFen } = answer;
    if (!dryRun) await this.store.saveBalance(supplier, balanceFen);
    const low = isLowBalance(balanceFen, this.rules().config.suppliers.get(supplier));
    if (low) this.log.warn({ supplier, balanceFen }, 'the balance is low');
    return { supplier, balanceFen, low, error: null };
  }
}
