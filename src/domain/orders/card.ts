export interface Card {
  number?: string;
  secret: string;
  /** `YYYY-MM-DD`, the last day on which it is valid. */
  expiresAt?: string;
}

/** All of an order's cards travel in one answer and one callback. */
export const MAX_CARDS = 100;
