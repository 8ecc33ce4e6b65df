import { ContainerInstance } from 'typedi';
import { PushMessageStrategy } from '../../../strategies/push-message.js';
import { loadHttpClient } from '../../adapters/http-client/outbound.js';
import { proxyFor } from '../../adapters/http-client/proxy.js';
import { platformTypeOf } from '../../adapters/platforms/platform-types.js';
import type { Config } from '../../adapters/settings/schema.js';
import { supplierTypeOf } from '../../adapters/suppliers/supplier-types.js';
import type { Platform } from '../../domain/orders/platform.js';
import { UNFINISHED_STATUSES, type UnfinishedStatus } from '../../domain/orders/status.js';
import type { Supplier } from '../../domain/orders/supplier.js';
import type { FailedOrderStrategy, StrategyFactory } from '../../domain/orders/task.js';
import { messageOf } from '../../lib/errors.js';
import { importUserModule } from '../../lib/input/user-module.js';
import { Registry } from '../../lib/registry.js';
import { InputError } from '../../lib/reasons/errors.js';
import { PLATFORMS, PUSH_MESSAGE, STRATEGIES, strategyFor, SUPPLIERS } from './strategy-table.js';

/** One worker thread's suppliers, platforms and strategies. */
export async function createWorkerContainer(config: Config): Promise<ContainerInstance> {
  (await loadHttpClient()).routeFetch(proxyFor(undefined, config));
  const suppliers = new Registry<Supplier>();
  for (const [name, settings] of config.suppliers) {
    const connect = async (): Promise<Supplier> =>
      supplierTypeOf(settings).connect(settings, config.directory);
    suppliers.set(name, await naming(`suppliers.${name}`, connect));
  }
  const platforms = new Registry<Platform>();
  for (const [name, settings] of config.platforms) {
    const connect = async (): Promise<Platform> =>
      platformTypeOf(settings).connect(settings, config.directory);
    platforms.set(name, await naming(`platforms.${name}`, connect));
  }

  const container = new ContainerInstance('worker').set(SUPPLIERS, suppliers).set(PLATFORMS, platforms);
  container.set(PUSH_MESSAGE, new PushMessageStrategy(config.apps));
  for (const status of UNFINISHED_STATUSES) {
    const { token, builtIn } = STRATEGIES[status];
    container.set({ id: token, factory: builtIn });
    const path = config.strategies.get(status);
    if (path === undefined) continue;
    container.set(
      token,
      await naming(`strategies.${status}`, () => loadStrategy(path, status, config, container)),
    );
  }
  return container;
}

async function loadStrategy(
  path: string,
  status: UnfinishedStatus,
  config: Config,
  container: ContainerInstance,
): Promise<FailedOrderStrategy> {
  const create = await importUserModule(path, config.directory);
  const parts = {
    builtIn: strategyFor(status, container),
    suppliers: container.get(SUPPLIERS),
    platforms: container.get(PLATFORMS),
  };
  const strategy: unknown =
    typeof create === 'function' ? await (create as StrategyFactory)(parts) : undefined;
  if (typeof (strategy as Partial<FailedOrderStrategy> | undefined)?.execute !== 'function') {
    throw new InputError(
      `${path} must be an ES module that exports by default a function that returns an object with an execute function`,
    );
  }
  return strategy as FailedOrderStrategy;
}

async function naming<T>(setting: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    throw new InputError(`${setting}: ${messageOf(error)}`);
  }
}
