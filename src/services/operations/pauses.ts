import { setTimeout as sleep } from 'node:timers/promises';
import { limitsOf } from '../../adapters/settings/limits.js';
import type { Config } from '../../adapters/settings/schema.js';
import { appDestination } from '../../domain/messages/message.js';
import { platformDestination, supplierDestination } from '../../domain/orders/destination.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import type { Attribution } from '../../engine/records/attribution.js';
import { InputError, RefusedError } from '../../lib/errors.js';
import type { ServiceContext } from './context.js';
import { DESTINATION_SYNC_MS } from './destination-sync.js';

/** Exactly one is given. */
export interface PauseTarget {
  supplier?: string;
  platform?: string;
  app?: string;
  all?: boolean;
}

export interface EndedPause {
  destination: string;
  actor: string;
  note: string | null;
}

export async function pause(
  { store, config }: ServiceContext,
  target: PauseTarget,
  attribution: Attribution,
): Promise<{ paused: string[] }> {
  const destination = destinationOf(target, config);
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
  if (destination !== EVERYTHING && pauses.has(EVERYTHING))
    throw new RefusedError('everything is paused; end that with `budan resume --all --keep-others`');
  const endsEach = destination === EVERYTHING && !target.keepOthers;
  const ended = [...pauses]
    .filter(([name]) => endsEach || name === destination)
    .map(([name, { actor, note }]) => ({ destination: name, actor, note }));
  await store.destinations.resume(ended.map((each) => each.destination));
  return ended;
}

export function nameOf(destination: string): string {
  return destination === EVERYTHING ? 'everything' : destination.replace(':', ' ');
}

/** A pause may outlive its supplier's place in the configuration, and can still be ended. */
function destinationOf(
  { supplier, platform, app, all }: PauseTarget,
  config: Config,
  paused: string[] = [],
): string {
  const [destination, ...others] = [
    supplier === undefined ? [] : supplierDestination(supplier),
    platform === undefined ? [] : platformDestination(platform),
    app === undefined ? [] : appDestination(app),
    all ? EVERYTHING : [],
  ].flat();
  if (destination === undefined || others.length > 0)
    throw new InputError('give one of --supplier, --platform, --app and --all');
  if (![EVERYTHING, ...limitsOf(config).keys(), ...paused].includes(destination))
    throw new InputError(`${nameOf(destination)} is not configured`);
  return destination;
}
