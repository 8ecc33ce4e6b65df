import { basename } from 'node:path';
import { z } from 'zod';
import { destinationSettings, flag, text } from '../config/settings.js';
import { importUserModule } from '../config/user-module.js';
import { InputError } from '../input/input-error.js';
import type { Supplier, SupplierType } from './supplier.js';

const settings = z.strictObject({
  type: z.literal('module'),
  path: text,
  deduplicates: flag.default(false),
  ...destinationSettings,
});
type Settings = z.output<typeof settings>;

export const moduleSupplier = {
  settings,
  sellsPhoneCredit: false,
  deduplicates: ({ deduplicates }) => deduplicates,
  // Folders change from one deployment to the next.
  identity: ({ path }) => basename(path),
  secrets: (): string[] => [],
  connect,
} satisfies SupplierType<Settings>;

async function connect({ path }: Settings, directory: string): Promise<Supplier> {
  const own = await importUserModule(path, directory);
  if (!isSupplier(own))
    throw new InputError(`${path} must export by default an object with a charge function`);
  return {
    ...(own.query && { query: own.query.bind(own) }),
    charge: (request, call) =>
      Date.now() < call.deadlineAt
        ? own.charge(request, call)
        : Promise.resolve({ status: 'not-sent', message: 'the time for the call had passed' }),
  };
}

function isSupplier(value: unknown): value is Supplier {
  const { charge, query } = (value ?? {}) as Record<string, unknown>;
  return typeof charge === 'function' && (query === undefined || typeof query === 'function');
}
