import type { Config } from '../config/schema.js';
import type { Store } from '../store/store.js';

/** What every operation needs, whether a command or the admin API asks for it. */
export interface Books {
  store: Store;
  config: Config;
}

/** The most that one answer lists, and that one intervention on orders takes. */
export const MAX_LISTED = 10_000;

export function isEmpty(filter: object): boolean {
  return Object.values(filter).every((value) => value === undefined);
}
