import { basename } from 'node:path';
import { z } from 'zod';
import type { Supplier } from '../../domain/orders/supplier.js';
import { InputError } from '../../lib/errors.js';
import { bearerToken, flag, text } from '../../lib/input/setting-fields.js';
import { importUserModule } from '../../lib/user-module.js';
import { bearerNotifications } from './notification.js';
import { commonSettings, lowBalanceYuan, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('module'),
  path: text,
  /** For its notifications. */
  token: bearerToken.optional(),
  lowBalanceYuan,
  deduplicates: flag.default(false),
  ...commonSettings,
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
  notifications: ({ token }, onNotification) => bearerNotifications(onNotification, token),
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
