import { ContainerInstance } from 'typedi';
import { PushMessageStrategy } from '../../strategies/push-message.js';
import type { Config } from '../config/schema.js';
import { importUserModule } from '../config/user-module.js';
import { InputError, messageOf } from '../input/input-error.js';
import { UNFINISHED_STATUSES, type UnfinishedStatus } from '../orders/status.js';
import type { FailedOrderStrategy, StrategyFactory } from '../orders/task.js';
import type { Platform } from '../platforms/platform.js';
import { platformTypeOf } from '../platforms/platform-types.js';
import { Directory } from '../pool/directory.js';
import type { Supplier } from '../suppliers/supplier.js';
import { supplierTypeOf } from '../suppliers/supplier-types.js';
import { PLATFORMS, PUSH_MESSAGE, STRATEGIES, SUPPLIERS } from './strategy-table.js';

/** One worker thread's suppliers, platforms and strategies. */
export async function createWorkerContainer(config: Config): Promise<ContainerInstance> {
  const suppliers = new Directory<Supplier>();
  for (const [name, settings] of config.suppliers) {
    const connect = async (): Promise<Supplier> =>
      supplierTypeOf(settings).connect(settings, config.directory);
    suppliers.set(name, await naming(`suppliers.${name}`, connect));
  }
  const platforms = new Directory<Platform>();
  for (const [name, settings] of config.platforms)
    platforms.set(name, platformTypeOf(settings).connect(settings));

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
    builtIn: container.get(STRATEGIES[status].token),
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
