export const MAX_FEN = 10 ** 14;

export function formatYuan(fen: number): string {
  return (fen / 100).toFixed(2);
}
