import { basename } from 'node:path';
import { z } from 'zod';
import { bearerToken, destinationSettings, flag, text } from '../config/settings.js';
import { importUserModule } from '../config/user-module.js';
import { InputError } from '../input/input-error.js';
import { statementSettings } from '../statements/settings.js';
import { bearerNotifications } from './notification.js';
import { lowBalanceYuan, type Supplier, type SupplierType } from './supplier.js';

const settings = z.strictObject({
  type: z.literal('module'),
  path: text,
  /** For its notifications. */
  token: bearerToken.optional(),
  lowBalanceYuan,
  deduplicates: flag.default(false),
  statement: statementSettings,
  ...destinationSettings,
});
type Settings = z.output<typeof settings>;

export const moduleSupplier = {
  settings,
  sellsPhoneCredit: false,
  deduplicates: ({ deduplicates }) => deduplicates,
  // Folders change from one deployment to the next.
  identity: ({ path }) => basename(path),
  secrets: ({ token = '' }) => [token],
  connect,
  notifications: ({ token }, desk) => bearerNotifications(desk, token),
} satisfies SupplierType<Settings>;

async function connect({ path }: Settings, directory: string): Promise<Supplier> {
  const own = await importUserModule(path, directory);
  if (!isSupplier(own))
    throw new InputError(
      `${path} must be an ES module that exports by default an object with a charge function`,
    );
  return {
    ...(own.query && { query: own.query.bind(own) }),
    ...(own.balance && { balance: own.balance.bind(own) }),
    charge: (request, call) =>
      Date.now() < call.deadlineAt
        ? own.charge(request, call)
        : Promise.resolve({ status: 'not-sent', message: 'the time for the call had passed' }),
  };
}

function isSupplier(value: unknown): value is Supplier {
  const { charge, query, balance } = (value ?? {}) as Record<string, unknown>;
  return (
    typeof charge === 'function' &&
    [query, balance].every((call) => call === undefined || typeof call === 'function')
  );
}
