import type { Config } from '../../adapters/settings/schema.js';
import { STOCK_HISTORY } from '../../adapters/store/cards/card-stock.js';
import type { ProductStock, StockCounts } from '../../domain/views/cards.js';
import { historyViewOf, type HistoryView } from '../../domain/views/fields.js';
import type { ServiceContext } from '../operations/context.js';

const EMPTY: StockCounts = { available: 0, inDoubt: 0, expired: 0, damaged: 0, nextExpiry: null };

/** The products that are sold from stock, each with the count below which it is low. */
export function stockedProducts({ products, suppliers }: Config): Map<string, number> {
  return new Map(
    [...products].flatMap(([name, { offers }]) =>
      offers.flatMap(({ supplier }) => {
        const settings = suppliers.get(supplier);
        return settings?.type === 'stock' ? [[name, settings.lowStock] as const] : [];
      }),
    ),
  );
}

export async function readStock({ store, config }: ServiceContext): Promise<ProductStock[]> {
  const stocked = stockedProducts(config);
  const counts = await store.cardStock.counts(config.timezone);
  return [...new Set([...stocked.keys(), ...counts.keys()])].map((product) => {
    const own = counts.get(product) ?? EMPTY;
    return {
      product,
      configured: stocked.has(product),
      ...own,
      low: own.available < (stocked.get(product) ?? 0),
    };
  });
}

/** Who imported, removed and released cards. Newest first. */
export async function readStockHistory({ store }: ServiceContext): Promise<HistoryView[]> {
  return (await store.history.of(STOCK_HISTORY)).map(historyViewOf).reverse();
}
