import type { Config, Product } from '../config/schema.js';
import { supplierTypeOf } from '../suppliers/supplier-types.js';
import { md5 } from '../wire/signatures.js';
import type { Order, Route } from './order.js';

/** Which of the optional calls a supplier has. Only a worker can tell, since it loads the modules. */
export interface SupplierAbilities {
  canQuery: boolean;
  canTellBalance: boolean;
}

export interface SupplierTraits extends SupplierAbilities {
  identity: string;
  deduplicates: boolean;
  sellsPhoneCredit: boolean;
}

type NamedProduct = Product & { name: string };

/** The configuration as the rules of an order see it. */
export class OrderRules {
  readonly suppliers = new Map<string, SupplierTraits>();
  private readonly productsByCode = new Map<string, NamedProduct>();

  constructor(
    readonly config: Config,
    abilitiesOf: (supplier: string) => SupplierAbilities | undefined,
  ) {
    for (const [name, settings] of config.suppliers) {
      const type = supplierTypeOf(settings);
      this.suppliers.set(name, {
        identity: md5(`${settings.type} ${type.identity(settings)}`).slice(0, 12),
        deduplicates: type.deduplicates(settings),
        canQuery: abilitiesOf(name)?.canQuery ?? false,
        canTellBalance: abilitiesOf(name)?.canTellBalance ?? false,
        sellsPhoneCredit: type.sellsPhoneCredit,
      });
    }
    for (const platform of config.platforms.keys()) {
      for (const [name, product] of config.products) {
        const named = { name, ...product };
        for (const code of product.platformCodes.get(platform) ?? [name])
          this.productsByCode.set(`${platform} ${code}`, named);
      }
    }
  }

  findProduct(platform: string, code: string): NamedProduct | undefined {
    return this.productsByCode.get(`${platform} ${code}`);
  }

  /**
   * The suppliers that can fill an order, in order of preference. It follows the product's present list, so
   * that a supplier added during an outage serves the backlog, unless the product is no longer what was sold.
   */
  routesOf({ product: name, quantity, terms }: Pick<Order, 'product' | 'quantity' | 'terms'>): Route[] {
    const product = this.config.products.get(name);
    const listed =
      product && product.faceValueFen === terms.faceValueFen ? routesOfProduct(name, product) : terms.routes;
    return listed
      .map((route) => terms.routes.find(({ supplier }) => supplier === route.supplier) ?? route)
      .filter(({ supplier }) => {
        const traits = this.suppliers.get(supplier);
        return traits && (!traits.sellsPhoneCredit || (quantity === 1 && terms.faceValueFen !== undefined));
      });
  }
}

export function routesOfProduct(name: string, { suppliers, supplierCodes }: Product): Route[] {
  return suppliers.map((supplier) => ({ supplier, code: supplierCodes.get(supplier) ?? name }));
}
