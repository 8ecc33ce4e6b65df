import { z } from 'zod';
import { flag } from '../../lib/input/setting-fields.js';
import { isSecretName } from '../../lib/logging/named-secrets.js';
import { describedSupplier } from './description/described-supplier.js';
import { identityOf } from './description/identity.js';
import { readNotification } from './description/notification.js';
import { problemsIn } from './description/problems.js';
import { namesSentBy } from './description/request.js';
import { description, givesCards, type Description } from './description/schema.js';
import { namesIn } from './description/template.js';
import { vendorNotifications } from './notification.js';
import { commonSettings, lowBalanceYuan, type SupplierType } from './supplier-type.js';

const settings = description.extend({
  type: z.literal('custom'),
  deduplicates: flag.default(false),
  lowBalanceYuan,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

export const customSupplier = {
  settings,
  problems: problemsIn,
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: identityOf,
  ...fromDescription((settings: Settings) => settings),
  problemWithCards: (settings) =>
    givesCards(settings)
      ? undefined
      : 'has no cards setting under charge or query, which says where they are',
} satisfies SupplierType<Settings>;

/** All of a type that follows from its description. */
export function fromDescription<Own>(
  describe: (settings: Own) => Description,
): Pick<SupplierType<Own>, 'limits' | 'problemWithCards' | 'secrets' | 'connect' | 'notifications'> {
  return {
    limits(settings) {
      const described = describe(settings);
      const names = namesSentBy(described, described.charge);
      const limits = {
        needsFaceValue: names.some((name) => name.startsWith('faceValue')),
        isSingleUnit: !names.includes('quantity'),
      };
      return () => limits;
    },
    problemWithCards: (settings) => (givesCards(describe(settings)) ? undefined : 'cannot deliver cards'),
    secrets(settings) {
      const { secret = [], secrets, charge, query, balance, ...shared } = describe(settings);
      const constants = [shared, charge, query, balance].flatMap((part) => (part ? constantsOf(part) : []));
      const named = constants.filter(([name]) => isSecretName(name)).map(([, value]) => value);
      return [...secret, ...Object.values(secrets), ...named];
    },
    connect: (settings) => describedSupplier(describe(settings)),
    notifications(settings, { onNotification }) {
      const described = describe(settings);
      const { notification } = described;
      return notification
        ? vendorNotifications(onNotification, (request) => readNotification(request, described, notification))
        : [];
    },
  };
}

function constantsOf({ fields, headers }: Pick<Description, 'fields' | 'headers'>): [string, string][] {
  return [...Object.entries(fields), ...Object.entries(headers)].flatMap(
    ([name, value]): [string, string][] =>
      typeof value === 'string' && namesIn(value).length === 0 ? [[name, value]] : [],
  );
}
