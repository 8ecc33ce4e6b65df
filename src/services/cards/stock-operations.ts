import { z } from 'zod';
import { readCardFile, type CardFile } from '../../adapters/cards/card-file.js';
import type { Config } from '../../adapters/settings/schema.js';
import type { CardImportReport, CardReleaseReport, CardRemovalReport } from '../../domain/views/cards.js';
import { noteText, operatorEvent } from '../../engine/records/attribution.js';
import { yuanAsFen } from '../../lib/input/amounts.js';
import { identifier, truth } from '../../lib/input/fields.js';
import { InputError } from '../../lib/reasons/errors.js';
import { dayOf } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';
import { refuseHeld, refuseRepeats, sealFile, sealLines } from './card-lines.js';
import type { CardVault } from './card-vault.js';
import { stockedProducts } from './stock-levels.js';

const dryRun = truth.default(false);

export const importRequest = z.strictObject({
  product: identifier,
  cost: yuanAsFen.optional().describe('Of each card, in yuan'),
  note: noteText.optional(),
  dryRun,
});
export const removalRequest = z.strictObject({ note: noteText, dryRun });
export const releaseRequest = z.strictObject({ product: identifier.optional(), note: noteText, dryRun });

type Context = ServiceContext & { cards: CardVault };
type Signed<Schema> = z.output<Schema> & { actor: string };

export async function importCards(
  { store, config, cards: vault }: Context,
  file: CardFile,
  { product, cost: costFen, dryRun, ...attribution }: Signed<typeof importRequest>,
): Promise<CardImportReport> {
  refuseUnstocked(product, config);
  refuseLoss(product, costFen, config);
  const { lines, ignoredColumns } = await readCardFile(file, { forSale: true });
  const cards = await sealLines(vault, lines);
  refuseRepeats(cards, file);
  const today = dayOf(await store.now(), config.timezone);
  const held = await store.cardStock.add(cards, {
    ...{ product, costFen, dryRun },
    eventOf: (total) => operatorEvent({ code: 'cards-imported', product, total }, attribution),
  });
  refuseHeld(held, cards, file);
  const expired = cards.filter(({ expiresAt = today }) => expiresAt < today).length;
  const withNumber = cards.filter(({ fingerprints: [{ number }] }) => number !== '').length;
  const withExpiry = cards.filter(({ expiresAt }) => expiresAt !== undefined).length;
  return { dryRun, product, imported: cards.length, withNumber, withExpiry, expired, ignoredColumns };
}

export async function removeCards(
  { store, cards: vault }: Context,
  file: CardFile,
  { dryRun, ...attribution }: Signed<typeof removalRequest>,
): Promise<CardRemovalReport> {
  const cards = await sealFile(vault, file);
  refuseRepeats(cards, file);
  const states = await store.cardStock.remove(cards, {
    dryRun,
    eventOf: (total) => operatorEvent({ code: 'cards-removed', total }, attribution),
  });
  const linesIn = (...wanted: typeof states): number[] =>
    cards.filter((_, position) => wanted.includes(states[position])).map(({ line }) => line);
  return {
    dryRun,
    removed: linesIn('stock').length,
    alreadyOut: linesIn('removed', 'damaged').length,
    soldLines: linesIn('taken'),
    unknownLines: linesIn(undefined),
  };
}

export async function releaseCards(
  { store, config }: Context,
  { product, dryRun, ...attribution }: Signed<typeof releaseRequest>,
): Promise<CardReleaseReport> {
  if (product !== undefined) refuseUnstocked(product, config);
  const released = await store.cardStock.release(product, {
    dryRun,
    eventOf: (total) => operatorEvent({ code: 'cards-released', total }, attribution),
  });
  return { dryRun, released };
}

function refuseUnstocked(product: string, config: Config): void {
  const stocked = [...stockedProducts(config).keys()];
  if (!stocked.includes(product))
    throw new InputError(
      stocked.length > 0
        ? { code: 'not-stocked', product, stocked: stocked.join(', ') }
        : { code: 'none-stocked', product },
    );
}

/** Routing knows only the offer's `costYuan`, not what each card cost. */
function refuseLoss(product: string, costFen: number | undefined, { products }: Config): void {
  const { priceFen = Infinity, allowLoss } = products.get(product) ?? {};
  if (costFen !== undefined && costFen > priceFen && !allowLoss)
    throw new InputError({ code: 'cost-above-price', product });
}
