import type { Interruption } from '../../engine/records/lifecycle.js';
import type { RetryPolicy } from '../../engine/records/policy.js';
import { DAY_MS } from '../../lib/duration.js';
import { issuerOf, type Placement, type ProvinceLookup } from '../routing/placement.js';
import type { Offer, Routing } from '../routing/routing.js';
import type { Order } from './order.js';
import type { SupplyLimits } from './supplier.js';
import type { OrderTask } from './task.js';

/** Which of the optional calls a supplier has. Only a worker can tell, since it loads the modules. */
export interface SupplierAbilities {
  canQuery: boolean;
  canTellBalance: boolean;
  canList: boolean;
}

export interface SupplierTraits extends SupplierAbilities {
  identity: string;
  deduplicates: boolean;
  /** For the product with this code. */
  limitsOn(code: string): SupplyLimits;
  quietPeriodMs: number;
  /** It stands for our own stock of cards. */
  isStock: boolean;
}

export type OrderPolicies = Record<'recharge' | 'check' | 'callback', RetryPolicy>;

export interface Product {
  faceValueFen?: number;
  priceFen?: number;
  minPriceFen?: number;
  /** `isCodeGiven` is false if the code is only the product's name. */
  offers: (Offer & { isCodeGiven: boolean })[];
  routing: Routing;
  allowLoss: boolean;
  deliversCards: boolean;
  limits: { quantity?: number; ordersPerAccountPerDay?: number };
  retry: OrderPolicies;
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
  timezone: string;
  breaker: { failures: number; pauseMs: number };
  retry: OrderPolicies;
  products: ReadonlyMap<string, Product>;
  platforms: ReadonlyMap<string, { limits: { fenPerDay?: number }; reversals?: boolean }>;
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
    private readonly provinceOf?: ProvinceLookup,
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

  /** What the platform stated wins, since numbers are ported. */
  placementOf({ account, terms }: { account: string; terms: Placement }): Placement {
    return {
      carrier: this.carrierOf({ account, terms }),
      province: terms.province ?? this.provinceOf?.(account),
    };
  }

  carrierOf({ account, terms }: { account: string; terms: Placement }): Placement['carrier'] {
    return terms.carrier ?? issuerOf(account)?.carrier;
  }

  policiesOf({ product }: Order): OrderPolicies {
    return this.config.products.get(product)?.retry ?? this.config.retry;
  }

  /** The product as it is configured now, unless that is no longer what was sold. */
  productOf({ product: name, terms }: Pick<Order, 'product' | 'terms'>): Product | undefined {
    const product = terms.isTest ? undefined : this.config.products.get(name);
    const isSame =
      product?.faceValueFen === terms.faceValueFen &&
      product?.deliversCards === (terms.deliversCards === true);
    return isSame ? product : undefined;
  }

  /**
   * The offers of suppliers whose request can carry this order, as listed. It follows the product's present list,
   * so that a supplier added during an outage serves the backlog.
   */
  routesOf(order: Pick<Order, 'product' | 'quantity' | 'terms'>): Offer[] {
    const { quantity, terms } = order;
    return (this.productOf(order)?.offers ?? terms.routes)
      .map((offer) => {
        // It keeps the code that it came with, and so that code's cost.
        const { code, costFen } = terms.routes.find(({ supplier }) => supplier === offer.supplier) ?? offer;
        return code === offer.code ? offer : { ...offer, code, costFen };
      })
      .filter(({ supplier, code }) => {
        const limits = this.suppliers.get(supplier)?.limitsOn(code);
        if (!limits || (limits.isSingleUnit && quantity !== 1)) return false;
        return !limits.needsFaceValue || terms.faceValueFen !== undefined;
      });
  }
}
