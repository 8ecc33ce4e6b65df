import { appDestination } from '../../domain/messages/message.js';
import { platformDestination, supplierDestination } from '../../domain/orders/destination.js';
import type { Limits } from '../../engine/destinations/gate.js';
import type { Config } from './schema.js';

/** An app that pulls is never called. Its turns serve only to move what was waiting to be pushed to it. */
const PULLING_APP = { concurrency: 100 };

type CallSettings = Pick<Limits, 'concurrency' | 'ratePerSecond'> & { timeout?: number };

/** Every destination that is configured. */
export function limitsOf({ suppliers, platforms, apps, breaker }: Config): Map<string, Limits> {
  const limits = new Map<string, Limits>();
  const add = (destination: string, { concurrency, ratePerSecond, timeout }: CallSettings): unknown =>
    limits.set(destination, { concurrency, ratePerSecond, timeoutMs: timeout, breaker });
  for (const [name, settings] of suppliers) add(supplierDestination(name), settings);
  for (const [name, settings] of platforms) add(platformDestination(name), settings);
  for (const [name, { push }] of apps) add(appDestination(name), push ?? PULLING_APP);
  return limits;
}
