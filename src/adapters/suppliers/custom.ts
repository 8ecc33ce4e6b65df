import { z } from 'zod';
import { flag, text } from '../../lib/input/setting-fields.js';
import { isSecretName } from '../../lib/logging/named-secrets.js';
import { dataFields } from './description/data-fields.js';
import { dataFieldProblems, withMappedData } from './description/data-mapping.js';
import { describedSupplier } from './description/described-supplier.js';
import { accountOf, identityOf } from './description/identity.js';
import { readNotification } from './description/notification.js';
import { problemsIn } from './description/problems.js';
import { namesSentBy } from './description/request.js';
import { description, givesCards, type Description } from './description/schema.js';
import { textsSentBy } from './description/sent-texts.js';
import { namesIn } from './description/template.js';
import { vendorNotifications } from './notification.js';
import { balanceSettings, commonSettings, type SupplierType } from './supplier-type.js';

const settings = description.extend({
  type: z.literal('custom'),
  deduplicates: flag.default(false),
  dataFields: dataFields(text),
  ...balanceSettings,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

export const customSupplier = {
  settings,
  problems: (settings) => [...problemsIn(settings), ...dataFieldProblems(settings)],
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: identityOf,
  account: accountOf,
  ...fromDescription((settings: Settings) => settings),
  connect: (settings) => withMappedData(describedSupplier(settings), settings),
  givesCards,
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
      const described = describe(settings);
      const { secret = [], secrets, charge, query, balance, list } = described;
      const written = [charge, query, balance, list]
        .flatMap((call) => (call ? textsSentBy(described, call) : []))
        .filter(([name, value]) => isSecretName(name) && namesIn(value).length === 0);
      return [...secret, ...Object.values(secrets), ...written.map(([, value]) => value)];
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
