import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { limitsOf } from '../../adapters/settings/limits.js';
import type { Config } from '../../adapters/settings/schema.js';
import { appDestination } from '../../domain/messages/message.js';
import { platformDestination, supplierDestination } from '../../domain/orders/destination.js';
import { carrierName, provinceName } from '../../domain/routing/placement.js';
import { pauseKeyOf, scopeIn } from '../../domain/routing/route-pause.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import type { Attribution } from '../../engine/records/attribution.js';
import { durationMs } from '../../lib/input/durations.js';
import { identifier, switchedOn } from '../../lib/input/fields.js';
import { InputError, RefusedError } from '../../lib/reasons/errors.js';
import { timeBound } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from './context.js';
import { DESTINATION_SYNC_MS } from './destination-sync.js';

/** One of the first four is given. The others narrow the pause of a supplier. */
export const pauseTarget = z.strictObject({
  ...{
    supplier: identifier.optional(),
    platform: identifier.optional(),
    app: identifier.optional(),
    all: switchedOn,
  },
  ...{ carrier: carrierName.optional(), province: provinceName.optional(), product: identifier.optional() },
});
export type PauseTarget = Partial<z.output<typeof pauseTarget>>;

/** A time, or how long from now. */
export function pauseEnd(zone: string): z.ZodType<number> {
  return z.union(
    [durationMs.transform((ms) => Date.now() + ms), timeBound(zone, 'start')],
    'must be a time such as 2026-03-01 08:00, or a duration such as 8h',
  );
}

export interface EndedPause {
  destination: string;
  actor: string;
  note: string | null;
}

export async function pause(
  { store, config }: ServiceContext,
  target: PauseTarget,
  attribution: Attribution & { until?: number },
): Promise<{ paused: string[] }> {
  const destination = destinationOf(target, config);
  const { until } = attribution;
  if (until !== undefined && until <= (await store.now()))
    throw new InputError({ code: 'pause-ends-in-past' });
  const inForce = (await store.destinations.pauses()).get(destination);
  // Somebody else may be relying on that pause, as a backup does on its own.
  if (until !== undefined && inForce && inForce.until === undefined)
    throw new RefusedError({
      code: 'pause-has-no-end',
      actor: inForce.actor,
      destination: nameOf(destination),
    });
  await store.destinations.pause(destination, attribution);
  // So that by the time of the answer, every node that can reach the database has heard.
  await sleep(3 * DESTINATION_SYNC_MS);
  return { paused: [destination] };
}

/** `all` ends every pause, or with `keepOthers` only the pause of everything. */
export async function resume(
  { store, config }: ServiceContext,
  target: PauseTarget & { keepOthers?: boolean },
): Promise<EndedPause[]> {
  const pauses = await store.destinations.pauses();
  const destination = destinationOf(target, config, [...pauses.keys()]);
  if (destination !== EVERYTHING && pauses.has(EVERYTHING)) throw new RefusedError({ code: 'all-is-paused' });
  const endsEach = destination === EVERYTHING && !target.keepOthers;
  const ended = [...pauses]
    .filter(([name]) => endsEach || name === destination)
    .map(([name, { actor, note }]) => ({ destination: name, actor, note }));
  await store.destinations.resume(ended.map((each) => each.destination));
  return ended;
}

export function nameOf(destination: string): string {
  const { supplier, carrier, province, product } = scopeIn(destination) ?? {};
  if (supplier !== undefined)
    return `supplier ${supplier} for ${[carrier, province, product].filter(Boolean).join(' ')}`;
  return destination === EVERYTHING ? 'everything' : destination.replace(':', ' ');
}

/** A pause may outlive its supplier's place in the configuration, and can still be ended. */
function destinationOf(
  { supplier, platform, app, all, carrier, province, product }: PauseTarget,
  config: Config,
  paused: string[] = [],
): string {
  const [destination, ...others] = [
    supplier === undefined ? [] : supplierDestination(supplier),
    platform === undefined ? [] : platformDestination(platform),
    app === undefined ? [] : appDestination(app),
    all ? EVERYTHING : [],
  ].flat();
  if (destination === undefined || others.length > 0) throw new InputError({ code: 'no-pause-target' });
  const isPartial = (carrier ?? province ?? product) !== undefined;
  if (isPartial && supplier === undefined) throw new InputError({ code: 'part-needs-supplier' });
  const key = isPartial ? pauseKeyOf({ supplier: supplier ?? '', carrier, province, product }) : destination;
  if (paused.includes(key)) return key;
  if (![EVERYTHING, ...limitsOf(config).keys()].includes(destination))
    throw new InputError({ code: 'destination-unknown', destination: nameOf(destination) });
  if (product !== undefined && !config.products.has(product))
    throw new InputError({ code: 'not-configured', party: 'product', name: product });
  return key;
}
