import { platformTypeOf } from '../../adapters/platforms/platform-types.js';
import type { Config } from '../../adapters/settings/schema.js';
import type { TokenSource } from '../../domain/credentials/access-token.js';

/** By name, the platforms whose calls need an access token. */
export function tokenSourcesOf({ platforms }: Config): Map<string, TokenSource> {
  const sources = new Map<string, TokenSource>();
  for (const [name, settings] of platforms) {
    const source = platformTypeOf(settings).tokenSource?.(settings);
    if (source) sources.set(name, { ...source, account: `${settings.type} ${source.account}` });
  }
  return sources;
}
