export const MAX_FEN = 10 ** 14;

export function formatYuan(fen: number): string {
  return (fen / 100).toFixed(2);
}

/** For a reader: a loss is -¥0.40. */
export function formatMoney(fen: number, formatAmount = formatYuan): string {
  return `${fen < 0 ? '-' : ''}¥${formatAmount(Math.abs(fen))}`;
}
