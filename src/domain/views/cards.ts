import { z } from 'zod';
import { boolean, count, string } from './fields.js';

const stockCounts = z.strictObject({
  available: count,
  inDoubt: count.describe('Not sold until a person releases them'),
  expired: count,
  damaged: count.describe('They could not be decrypted, and are never sold'),
  nextExpiry: string.nullable().describe('The last day of the card that expires first'),
});
export type StockCounts = z.output<typeof stockCounts>;

export const productStock = stockCounts.extend({
  product: string,
  configured: boolean.describe('The product is sold from stock'),
  low: boolean,
});
export type ProductStock = z.output<typeof productStock>;

export const cardImportReport = z.strictObject({
  ...{ dryRun: boolean, product: string, imported: count },
  ...{ withNumber: count, withExpiry: count },
  expired: count.describe('Of those imported. They are never sold'),
  ignoredColumns: z.array(string).describe('The headers of the columns that were not read'),
});
export type CardImportReport = z.output<typeof cardImportReport>;

export const cardRemovalReport = z.strictObject({
  ...{ dryRun: boolean, removed: count, alreadyOut: count },
  soldLines: z.array(count).describe('Lines whose cards an order has'),
  unknownLines: z.array(count).describe('Lines whose cards were never held'),
});
export type CardRemovalReport = z.output<typeof cardRemovalReport>;

export const cardReleaseReport = z.strictObject({ dryRun: boolean, released: count });
export type CardReleaseReport = z.output<typeof cardReleaseReport>;

export const rekeyReport = z.strictObject({ rekeyed: count, unreadable: count });
export type RekeyReport = z.output<typeof rekeyReport>;

export const shownCards = z.strictObject({
  cards: z.array(
    z.strictObject({
      ...{ number: string.optional(), secret: string, expiresAt: string.optional(), requestId: string },
      delivered: boolean.describe('It is one of those that the platform is given'),
    }),
  ),
  unreadable: count,
});
export type ShownCards = z.output<typeof shownCards>;

export const givenCardsReport = z.strictObject({
  ...{ dryRun: boolean, given: count },
  succeeded: boolean.describe('False if its product delivers no cards, so that they are only kept'),
});
export type GivenCardsReport = z.output<typeof givenCardsReport>;
