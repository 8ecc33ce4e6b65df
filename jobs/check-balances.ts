import { z } from 'zod';
import { isLowBalance } from '../src/adapters/suppliers/supplier-type.js';
import { supplierDestination } from '../src/domain/orders/destination.js';
import type { Job } from '../src/engine/job.js';
import { InputError } from '../src/lib/errors.js';
import { identifier, switchedOn } from '../src/lib/input/fields.js';
import { askBalance } from '../src/services/orders/balances.js';
import type { Services } from '../src/services/services.js';

interface Finding {
  supplier: string;
  balanceFen: number | null;
  low: boolean;
  error: string | null;
}

const parameters = z.strictObject({ supplier: identifier.optional(), dryRun: switchedOn });

/** Asks the suppliers that can tell what is left in the account, and stores it for `status`. */
export default class CheckBalances implements Job<typeof parameters> {
  readonly parameters = parameters;

  constructor(private readonly services: Services) {}

  async tick(): Promise<void> {
    await this.checkAll(
      this.ableSuppliers.filter(
        (name) => !this.services.runtime.destinations.isPaused(supplierDestination(name)),
      ),
    );
  }

  /** A person may want to see a top-up arrive before they resume, so paused suppliers are asked too. */
  async run({
    supplier,
    dryRun,
  }: z.output<typeof parameters>): Promise<{ suppliers: Finding[]; failed: number }> {
    if (supplier !== undefined && !this.ableSuppliers.includes(supplier)) {
      throw new InputError(`supplier ${supplier} is not configured, or cannot tell its balance`);
    }
    const suppliers = await this.checkAll(supplier === undefined ? this.ableSuppliers : [supplier], dryRun);
    return { suppliers, failed: suppliers.filter(({ error }) => error !== null).length };
  }

  private get ableSuppliers(): string[] {
    return [...this.services.setup().rules.suppliers]
      .filter(([, { canTellBalance }]) => canTellBalance)
      .map(([name]) => name);
  }

  private checkAll(suppliers: string[], dryRun = false): Promise<Finding[]> {
    return Promise.all(suppliers.map((supplier) => this.check(supplier, dryRun)));
  }

  private async check(supplier: string, dryRun: boolean): Promise<Finding> {
    const answer = await askBalance(this.services.setup(), supplier);
    if (!('balanceFen' in answer)) {
      this.services.runtime.log.warn({ supplier, cause: answer.message }, 'could not check the balance');
      return { supplier, balanceFen: null, low: false, error: answer.message };
    }
    const { balanceFen } = answer;
    if (!dryRun) await this.services.store.destinations.saveBalance(supplier, balanceFen);
    const low = isLowBalance(balanceFen, this.services.config.suppliers.get(supplier));
    if (low) this.services.runtime.log.warn({ supplier, balanceFen }, 'the balance is low');
    return { supplier, balanceFen, low, error: null };
  }
}
