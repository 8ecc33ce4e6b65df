import { z } from 'zod';
import { wholeNumber } from '../../lib/input/fields.js';
import { commonSettings, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('stock'),
  /** A product with fewer cards to sell is low. */
  lowStock: wholeNumber(0, 1_000_000).default(1),
  ...commonSettings,
});

/** The merchant's own cards. A strategy never touches the database, so the commit that records the charge takes them, or declines. */
export const stock = {
  settings,
  isStock: true,
  deduplicates: () => false,
  identity: () => '',
  secrets: () => [],
  connect: () => ({
    charge: () => Promise.resolve({ status: 'charged' }),
    query: () => Promise.resolve({ status: 'declined', reason: 'try-another' }),
  }),
} satisfies SupplierType<z.output<typeof settings>>;
