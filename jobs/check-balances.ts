import { z } from 'zod';
import { isLowBalance } from '../src/adapters/suppliers/supplier-type.js';
import { supplierDestination } from '../src/domain/orders/destination.js';
import type { Job } from '../src/engine/job.js';
import { identifier, switchedOn } from '../src/lib/input/fields.js';
import { InputError } from '../src/lib/reasons/errors.js';
import {
  BalanceAudit,
  forgetUnwatchedAccounts,
  type BalanceComparison,
} from '../src/services/orders/balance-audit.js';
import { askBalance } from '../src/services/orders/balances.js';
import type { Services } from '../src/services/services.js';

interface Finding {
  supplier: string;
  balanceFen: number | null;
  low: boolean;
  error: string | null;
}

interface Check {
  finding: Finding;
  comparison?: BalanceComparison;
}

interface Report {
  suppliers: Finding[];
  comparisons: BalanceComparison[];
  failed: number;
}

const parameters = z.strictObject({ supplier: identifier.optional(), dryRun: switchedOn });

/** Asks the suppliers that can tell what is left in the account, stores it for `status`, and holds it against our requests. */
export default class CheckBalances implements Job<typeof parameters> {
  readonly parameters = parameters;

  constructor(private readonly services: Services) {}

  /** Paused suppliers are asked too: a person wants to see a top-up arrive before they resume. */
  async tick(): Promise<void> {
    if (!this.services.runtime.destinations.isHalted) await this.checkAll(this.ableSuppliers);
  }

  /** A breaker opens when an account runs dry, and closes when it is topped up. The balance must not trail that. */
  watch(onError: (error: unknown) => void): { stop(): Promise<unknown> } {
    const { destinations } = this.services.runtime;
    const asking = new Map<string, Promise<unknown>>();
    const ask = (destination: string): void => {
      const supplier = this.ableSuppliers.find((name) => supplierDestination(name) === destination);
      if (supplier === undefined || asking.has(supplier) || destinations.isHalted) return;
      asking.set(
        supplier,
        this.checkAll([supplier])
          .catch(onError)
          .finally(() => asking.delete(supplier)),
      );
    };
    destinations.on('breaker', ask);
    return {
      stop() {
        destinations.off('breaker', ask);
        return Promise.all(asking.values());
      },
    };
  }

  async run({ supplier, dryRun }: z.output<typeof parameters>): Promise<Report> {
    if (supplier !== undefined && !this.ableSuppliers.includes(supplier)) {
      throw new InputError({ code: 'cannot-tell-balance', supplier });
    }
    const checks = await this.checkAll(supplier === undefined ? this.ableSuppliers : [supplier], dryRun);
    const suppliers = checks.map(({ finding }) => finding);
    return {
      suppliers,
      comparisons: checks.flatMap(({ comparison }) => comparison ?? []),
      failed: suppliers.filter(({ error }) => error !== null).length,
    };
  }

  private get ableSuppliers(): string[] {
    return [...this.services.setup().rules.suppliers]
      .filter(([, { canTellBalance }]) => canTellBalance)
      .map(([name]) => name);
  }

  private async checkAll(suppliers: string[], dryRun = false): Promise<Check[]> {
    if (!dryRun) await forgetUnwatchedAccounts(this.services);
    return Promise.all(suppliers.map((supplier) => this.check(supplier, dryRun)));
  }

  private async check(supplier: string, dryRun: boolean): Promise<Check> {
    const {
      store,
      runtime: { log },
    } = this.services;
    // One setup throughout, or a reload could put another account's balance under this one's watch.
    const setup = this.services.setup();
    const audit = await BalanceAudit.begin({ store, config: setup.config }, supplier);
    const answer = await askBalance(setup, supplier);
    if (!('balanceFen' in answer)) {
      log.warn({ supplier, cause: answer.message }, 'could not check the balance');
      return { finding: { supplier, balanceFen: null, low: false, error: answer.message } };
    }
    const { balanceFen } = answer;
    if (!dryRun) await store.destinations.saveBalance(supplier, balanceFen);
    const low = isLowBalance(balanceFen, setup.config.suppliers.get(supplier));
    if (low) log.warn({ supplier, balanceFen }, 'the balance is low');
    const comparison = await audit.finish(balanceFen, { dryRun, log });
    return { finding: { supplier, balanceFen, low, error: null }, comparison };
  }
}
