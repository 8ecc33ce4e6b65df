// Which parts of a description say whose books a request is in.
import { isSecretName } from '../../../lib/logging/named-secrets.js';
import { namesSentBy } from './request.js';
import type { Description, RequestDescription } from './schema.js';
import { fill, type FieldTemplate } from './template.js';

/** Beside a secret that signs, such a key is the account's name, as Fulu's is. */
const ACCOUNT_KEY = /^(?:x[-_])?(?:app|access|client|user|partner|mch)[-_]?key(?:[-_]?id)?$/i;
/** Such as where to send notifications. */
const ADDRESS = /^https?:\/\//;

type Named = [name: string, text: string];

/** Any fixed text that an order or its query sends may name the account, unless it is a key or an address of ours. */
export function identityOf(description: Description): string {
  const { baseUrl, secret, secrets, charge, query } = description;
  const isKey = (name: string): boolean => isSecretName(name) && !(secret && ACCOUNT_KEY.test(name));
  const naming = [charge, query].map((call) => {
    if (!call) return [];
    const sentSecrets = Object.entries(secrets).filter(([name]) =>
      namesSentBy(description, call).includes(name),
    );
    return [...textsOf(description, call), ...sentSecrets]
      .filter(([name, text]) => !isKey(name) && !ADDRESS.test(text) && fill(text, () => '') !== '')
      .sort();
  });
  return JSON.stringify([baseUrl, ...naming]);
}

function textsOf({ fields, headers }: Description, call: RequestDescription): Named[] {
  const [path = '', queryString] = call.path.split('?');
  return [
    ['', path],
    ...new URLSearchParams(queryString),
    ...named('', [
      { ...fields, ...call.fields },
      { ...headers, ...call.headers },
    ]),
  ];
}

function named(name: string, template: FieldTemplate): Named[] {
  if (typeof template === 'string') return [[name, template]];
  if (Array.isArray(template)) return template.flatMap((item) => named(name, item));
  return Object.entries(template).flatMap((member) => named(...member));
}
