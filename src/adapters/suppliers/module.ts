import { z } from 'zod';
import type { NotificationReading, Supplier } from '../../domain/orders/supplier.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { oneOf } from '../../lib/input/fields.js';
import { bearerToken, flag, secretList } from '../../lib/input/setting-fields.js';
import { InputError } from '../../lib/reasons/errors.js';
import { moduleHandlers, unpack, type ModuleRequest, type PackedRequest } from '../modules/module-request.js';
import {
  hasMethods,
  identityOfModule,
  loadModule,
  moduleSettings,
  secretsOfModule,
  type ModuleParts,
} from '../modules/module-settings.js';
import { answerNotification, bearerNotifications, NOTIFY_PATH } from './notification.js';
import { balanceSettings, commonSettings, type SupplierType } from './supplier-type.js';

export interface SupplierModule extends Supplier {
  /** Checks a request to `/suppliers/NAME/notify`, and says which request it is about. */
  readNotification?(
    request: ModuleRequest,
    call: CallContext,
  ): NotificationReading | Promise<NotificationReading>;
}

/** What a supplier module may export by default. */
export type SupplierFactory<Options = Record<string, unknown>, Secret extends string = string> = (
  parts: ModuleParts<Options, Secret>,
) => SupplierModule | Promise<SupplierModule>;

const settings = moduleSettings.extend({
  /** For notifications in the form of the `http` supplier's. */
  token: secretList(bearerToken).optional(),
  ...balanceSettings,
  deduplicates: flag.default(false),
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const reading: z.ZodType<NotificationReading> = z.discriminatedUnion('status', [
  z.object({
    status: z.literal('authentic'),
    requestId: z.string(),
    claim: oneOf('charged', 'pending', 'declined').optional(),
    reply: z.union([z.string(), z.looseObject({})]).optional(),
  }),
  z.object({ status: z.literal('refused'), signedText: z.string().optional() }),
]);

export const moduleSupplier = {
  settings,
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: identityOfModule,
  account: (settings) => JSON.stringify([identityOfModule(settings), secretsOfModule(settings).sort()]),
  secrets: (settings) => [...(settings.token ?? []), ...secretsOfModule(settings)],
  connect,
  notifications: ({ token }, { onNotification, askWorker }) =>
    token
      ? bearerNotifications(onNotification, token)
      : moduleHandlers(NOTIFY_PATH, async (request) =>
          answerNotification(
            onNotification,
            (await askWorker('readNotification', request)) as NotificationReading,
          ),
        ),
} satisfies SupplierType<Settings>;

async function connect(settings: Settings, directory: string): Promise<Supplier> {
  const loaded = await loadModule(settings, directory, 'charge');
  if (!hasMethods(loaded, ['charge'], ['query', 'balance', 'list', 'readNotification']))
    throw new InputError(
      `${settings.path} must be an ES module that exports by default an object with a charge function, or a function that returns one`,
    );
  const own = loaded as SupplierModule;
  if (own.readNotification && settings.token)
    throw new InputError(`${settings.path} reads its own notifications, so token must not be set`);

  const supplier: Supplier = {
    ...(own.query && { query: own.query.bind(own) }),
    ...(own.balance && { balance: own.balance.bind(own) }),
    ...(own.list && { list: own.list.bind(own) }),
    charge: (request, call) =>
      Date.now() < call.deadlineAt
        ? own.charge(request, call)
        : Promise.resolve({ status: 'not-sent', message: 'the time for the call had passed' }),
  };
  return Object.assign(supplier, {
    readNotification: (request: PackedRequest, call: CallContext) => readNotification(own, request, call),
  });
}

async function readNotification(
  own: SupplierModule,
  request: PackedRequest,
  call: CallContext,
): Promise<NotificationReading> {
  try {
    const given = (await own.readNotification?.(unpack(request), call)) ?? { status: 'refused' };
    const { data } = reading.safeParse(given);
    if (!data) throw new Error(`not a valid reading of a notification: ${JSON.stringify(given)}`);
    return data;
  } catch (error) {
    // The body could not be read, and sending it again would not help.
    if (error instanceof InputError) return { status: 'refused' };
    throw error;
  }
}
