import type { Config } from '../../adapters/settings/schema.js';
import { problemWithRoute, supplierTypeOf } from '../../adapters/suppliers/supplier-types.js';
import type { Product } from '../../domain/orders/rules.js';
import type { Offer } from '../../domain/routing/routing.js';
import { describeUnknownJob } from '../../engine/job.js';
import { formatDuration } from '../../lib/duration.js';
import { JOBS } from './job-table.js';

/** What is wrong between settings that are each valid alone. */
export function* inconsistencies(config: Config): Iterable<string> {
  const { listen, admin } = config;
  if (listen.port !== 0 && admin?.listen.port === listen.port && admin.listen.host === listen.host)
    yield 'admin.listen must differ from listen';
  for (const [setting, timeoutMs] of timeouts(config)) {
    if (config.leaseMs < 2 * timeoutMs)
      yield `lease must be at least twice ${setting}.timeout, which is ${formatDuration(timeoutMs)}`;
  }
  for (const name of config.jobs.keys()) if (!JOBS.has(name)) yield `jobs.${describeUnknownJob(name, JOBS)}`;
  yield* sharedTokens(config);
  for (const [name, settings] of config.suppliers) {
    for (const problem of supplierTypeOf(settings).problems?.(settings) ?? [])
      yield `suppliers.${name}.${problem}`;
  }
  for (const [name, product] of config.products) {
    for (const problem of productProblems(name, product, config)) yield `products.${name}.${problem}`;
  }
  const [needsKey] = [...config.products].find(([, { deliversCards }]) => deliversCards) ?? [];
  if (needsKey !== undefined && !config.cardKey)
    yield `cardKey is required, since products.${needsKey} delivers cards; \`openssl rand -base64 32\` makes one`;
  for (const platform of config.platforms.keys()) yield* sharedCodes(platform, config);
}

function* timeouts(config: Config): Iterable<[setting: string, timeoutMs: number]> {
  for (const group of ['platforms', 'suppliers'] as const) {
    for (const [name, { timeout }] of config[group]) yield [`${group}.${name}`, timeout];
  }
  for (const [name, { push }] of config.apps) if (push) yield [`apps.${name}`, push.timeout];
}

/** A token is all that tells who is calling. */
function* sharedTokens({ apps, admin, platforms, suppliers }: Config): Iterable<string> {
  const partners = [...platforms.values(), ...suppliers.values()].flatMap((settings) =>
    'token' in settings ? [settings.token].flat() : [],
  );
  const holders = [
    ...(admin ? [['admin', admin] as const] : []),
    ...[...(admin?.operators ?? [])].map(
      ([name, operator]) => [`admin.operators.${name}`, operator] as const,
    ),
    ...[...apps].map(([name, app]) => [`apps.${name}`, app] as const),
  ];
  for (const [setting, { token }] of holders) {
    const [first] = holders.find(([, other]) => other.token.some((one) => token.includes(one))) ?? [];
    if (setting.startsWith('admin') && token.some((one) => partners.includes(one)))
      yield `${setting} has the token of a platform or a supplier`;
    if (first !== setting) yield `${setting} and ${String(first)} have the same token`;
  }
}

function* productProblems(productName: string, product: Product, config: Config): Iterable<string> {
  for (const [index, offer] of product.offers.entries()) {
    const settings = config.suppliers.get(offer.supplier);
    const problem = settings
      ? problemWithRoute(productName, product, offer, settings)
      : `suppliers names ${offer.supplier}, which is not under suppliers`;
    if (problem !== undefined) yield problem;
    if (settings?.type === 'stock' && !product.deliversCards)
      yield `suppliers names ${offer.supplier}, a stock of cards, so it needs \`delivers: cards\``;
    if (settings?.type === 'stock' && offer.code !== productName)
      yield `suppliers gives ${offer.supplier} a code, but stock is kept under the product's own name`;
    if (product.offers.slice(0, index).some((earlier) => shadows(earlier, offer)))
      yield `suppliers names ${offer.supplier} twice for the same accounts`;
  }
  for (const name of product.supplierCodes.keys()) {
    if (!config.suppliers.has(name)) yield `supplierCodes.${name} is not under suppliers`;
  }
  for (const name of product.platformCodes.keys()) {
    if (!config.platforms.has(name)) yield `platformCodes.${name} is not under platforms`;
  }
}

function shadows(earlier: Offer, later: Offer): boolean {
  const covers = (wide: string[] | undefined, narrow: string[] | undefined): boolean =>
    wide === undefined || (narrow?.every((value) => wide.includes(value)) ?? false);
  return (
    earlier.supplier === later.supplier &&
    covers(earlier.carriers, later.carriers) &&
    covers(earlier.provinces, later.provinces)
  );
}

function* sharedCodes(platform: string, config: Config): Iterable<string> {
  const owners = new Map<string, string>();
  for (const [name, product] of config.products) {
    for (const code of product.platformCodes.get(platform) ?? [name]) {
      const owner = owners.get(code) ?? name;
      if (owner !== name)
        yield `products.${name} and products.${owner} both have the code ${code} on ${platform}`;
      owners.set(code, owner);
    }
  }
}
