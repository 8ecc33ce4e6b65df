import type {
  CardImportReport,
  CardRemovalReport,
  GivenCardsReport,
  ProductStock,
  ShownCards,
} from '../../domain/views/cards.js';
import { formatTable } from './output.js';

export function formatStock(stock: ProductStock[]): string {
  if (stock.length === 0) return 'No product is sold from stock.';
  const rows = stock.map(({ product, configured, available, low, inDoubt, expired, damaged, nextExpiry }) => [
    configured ? product : `${product} (not sold from stock)`,
    `${available}${low ? ' LOW' : ''}`,
    ...[inDoubt, expired, damaged].map(String),
    nextExpiry ?? '',
  ]);
  return formatTable([['CARDS OF', 'AVAILABLE', 'IN DOUBT', 'EXPIRED', 'DAMAGED', 'NEXT EXPIRY'], ...rows]);
}

export function formatImport(report: CardImportReport): string {
  const { dryRun, product, imported, withNumber, withExpiry, expired, ignoredColumns } = report;
  const warning = expired > 0 ? ` Expired, and never to be sold: ${expired}.` : '';
  const ignored =
    ignoredColumns.length > 0 ? `\nColumns that were ignored: ${ignoredColumns.join(', ')}.` : '';
  return `Cards ${dryRun ? 'that would be ' : ''}imported for ${product}: ${imported}, of them ${withNumber} with a number and ${withExpiry} with an expiry.${warning}${ignored}`;
}

export function formatRemoval({
  dryRun,
  removed,
  alreadyOut,
  soldLines,
  unknownLines,
}: CardRemovalReport): string {
  return [
    `Cards ${dryRun ? 'that would be ' : ''}removed: ${removed}. Already out of stock: ${alreadyOut}.`,
    ...(soldLines.length > 0 ? [`Sold, and left as they are: lines ${soldLines.join(', ')}.`] : []),
    ...(unknownLines.length > 0 ? [`Never held: lines ${unknownLines.join(', ')}.`] : []),
  ].join('\n');
}

export function formatCards({ cards, unreadable }: ShownCards): string {
  const rows = cards.map(({ number = '', secret, expiresAt = '', delivered }) => [
    number,
    secret,
    expiresAt,
    delivered ? 'yes' : 'no',
  ]);
  return (
    [
      ...(rows.length > 0 ? [formatTable([['NUMBER', 'SECRET', 'EXPIRES', 'DELIVERED'], ...rows])] : []),
      ...(unreadable > 0 ? [`Cards that cannot be decrypted: ${unreadable}.`] : []),
    ].join('\n') || 'No card is stored for this order.'
  );
}

export function formatGiven({ dryRun, given, succeeded }: GivenCardsReport): string {
  const sequel = succeeded
    ? 'The order succeeds with them.'
    : 'Its product delivers none, so pass them to the buyer yourself, and then resolve the order.';
  return `Cards ${dryRun ? 'that would be ' : ''}stored: ${given}. ${sequel}`;
}
