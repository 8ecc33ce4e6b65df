// Which parts of a description say whose books a request is in.
import { namesSentBy } from './request.js';
import type { Description } from './schema.js';
import { textsSentBy, type NamedText } from './sent-texts.js';
import { fill } from './template.js';

/** A password only proves who is calling. A key or a token may also be what names the account. */
const PASSWORD_NAME = /(?:secret(?:[-_]?key)?|password|passwd|pwd)$/i;
const ADDRESS = /^https?:\/\//;
const FOR_NOTIFICATIONS = /notif|callback/i;

/** In doubt, a fixed text names the account: a false change parks the open requests, and a missed one charges them twice. */
export function identityOf(description: Description): string {
  const { baseUrl, secrets, charge, query } = description;
  const naming = [charge, query].map((call) => {
    if (!call) return [];
    const sentSecrets = Object.entries(secrets).filter(([name]) =>
      namesSentBy(description, call).includes(name),
    );
    return [...textsSentBy(description, call), ...sentSecrets].filter(mayNameAccount).sort();
  });
  return JSON.stringify([baseUrl, ...naming]);
}

/** Two descriptions that ask for the balance with the same request get the same one. */
export function accountOf(description: Description): string {
  const { baseUrl, secret, secrets, balance } = description;
  const asking = balance ? textsSentBy(description, balance).sort() : identityOf(description);
  return JSON.stringify([baseUrl, asking, secret?.[0], Object.entries(secrets).sort()]);
}

function mayNameAccount([name, text]: NamedText): boolean {
  const isOurAddress = ADDRESS.test(text) && FOR_NOTIFICATIONS.test(`${name} ${text}`);
  return !isOurAddress && !PASSWORD_NAME.test(name) && fill(text, () => '') !== '';
}
