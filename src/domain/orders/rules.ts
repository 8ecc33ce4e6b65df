import type { Interruption } from '../../engine/records/lifecycle.js';
import type { RetryPolicy } from '../../engine/records/policy.js';
import { DAY_MS } from '../../lib/duration.js';
import type { Order, Route } from './order.js';
import type { SupplyLimits } from './supplier.js';
import type { OrderTask } from './task.js';

/** Which of the optional calls a supplier has. Only a worker can tell, since it loads the modules. */
export interface SupplierAbilities {
  canQuery: boolean;
  canTellBalance: boolean;
}

export interface SupplierTraits extends SupplierAbilities {
  identity: string;
  deduplicates: boolean;
  /** For the product with this code. */
  limitsOn(code: string): SupplyLimits;
  quietPeriodMs: number;
}

export interface Product {
  faceValueFen?: number;
  priceFen?: number;
  minPriceFen?: number;
  suppliers: string[];
  platformCodes: Map<string, string[]>;
  supplierCodes: Map<string, string>;
  deadlineMs?: number;
  whenExhausted?: 'fail' | 'park';
}

/** The part of the configuration that the rules of an order go by. */
export interface OrderSettings {
  leaseMs: number;
  quietPeriodMs: number;
  orderDeadlineMs: number;
  whenExhausted: 'fail' | 'park';
  retry: Record<'recharge' | 'check' | 'callback', RetryPolicy>;
  products: ReadonlyMap<string, Product>;
  platforms: ReadonlyMap<string, unknown>;
  suppliers: ReadonlyMap<string, { timeout: number }>;
}

export type NamedProduct = Product & { name: string };

/** Which suppliers may be called for which order. */
export class OrderRules {
  /** How long a callback waits on a platform's credentials before it is parked. */
  readonly longestLockoutMs: number = DAY_MS;
  private readonly productsByCode = new Map<string, NamedProduct>();

  constructor(
    readonly config: OrderSettings,
    readonly suppliers: ReadonlyMap<string, SupplierTraits>,
  ) {
    for (const platform of config.platforms.keys()) {
      for (const [name, product] of config.products) {
        const named = { name, ...product };
        for (const code of product.platformCodes.get(platform) ?? [name])
          this.productsByCode.set(`${platform} ${code}`, named);
      }
    }
  }

  /** A reload may come between a claim and its call. A request goes only where it was recorded as going. */
  objectionTo(task: OrderTask): Interruption | undefined {
    const isSend = task.step === 'send' || task.step === 'repeat';
    return isSend && this.suppliers.get(task.supplier)?.identity !== task.supplierIdentity
      ? { status: 'not-started', message: 'the supplier was repointed' }
      : undefined;
  }

  /** How long a request to the supplier may still arrive. */
  quietPeriodOf(supplier: string | undefined): number {
    return this.suppliers.get(supplier ?? '')?.quietPeriodMs ?? this.config.quietPeriodMs;
  }

  /** For an order in doubt, which may have a forgotten request at any of its suppliers. */
  longestQuietPeriod(order: Order): number {
    const routes = [order.progress.request, ...order.terms.routes, ...this.routesOf(order)];
    return Math.max(...routes.map((route) => this.quietPeriodOf(route?.supplier)));
  }

  findProduct(platform: string, code: string): NamedProduct | undefined {
    return this.productsByCode.get(`${platform} ${code}`);
  }

  /**
   * The suppliers that can fill an order, in order of preference. It follows the product's present list, so
   * that a supplier added during an outage serves the backlog, unless the product is no longer what was sold.
   */
  routesOf({ product: name, quantity, terms }: Pick<Order, 'product' | 'quantity' | 'terms'>): Route[] {
    const product = terms.isTest ? undefined : this.config.products.get(name);
    const listed =
      product && product.faceValueFen === terms.faceValueFen ? routesOfProduct(name, product) : terms.routes;
    return listed
      .map((route) => terms.routes.find(({ supplier }) => supplier === route.supplier) ?? route)
      .filter(({ supplier, code }) => {
        const limits = this.suppliers.get(supplier)?.limitsOn(code);
        if (!limits || (limits.isSingleUnit && quantity !== 1)) return false;
        return !limits.needsFaceValue || terms.faceValueFen !== undefined;
      });
  }
}

export function routesOfProduct(name: string, { suppliers, supplierCodes }: Product): Route[] {
  return suppliers.map((supplier) => ({ supplier, code: supplierCodes.get(supplier) ?? name }));
}
