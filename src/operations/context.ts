import type { Config } from '../config/schema.js';
import type { Versions } from '../retry/staleness.js';
import type { Store } from '../store/store.js';

/** What every operation needs, whether a command or the admin API asks for it. */
export interface Books {
  store: Store;
  config: Config;
}

/** The most that one answer lists, and that one intervention on orders takes. */
export const MAX_LISTED = 10_000;

/** What an action would be tried on. */
export interface Preview {
  versions: Versions;
  /** More match than one intervention takes. */
  more: boolean;
}

export function previewOf(found: [id: string, version: number][]): Preview {
  return { versions: Object.fromEntries(found.slice(0, MAX_LISTED)), more: found.length > MAX_LISTED };
}

export function isEmpty(filter: object): boolean {
  return Object.values(filter).every((value) => value === undefined);
}
