import { unescape } from 'node:querystring';
import { secretsInEnvironment } from '../logging/named-secrets.js';
import { alertSecrets } from '../monitoring/alert-settings.js';
import { platformTypeOf } from '../platforms/platform-types.js';
import { supplierTypeOf } from '../suppliers/supplier-types.js';
import { keyOfSigningSecret } from '../wire/webhook.js';
import type { Config } from './schema.js';

export function secretsOf(config: Config): string[] {
  return [
    // Modules read their keys from there.
    ...secretsInEnvironment(process.env),
    config.admin?.token ?? '',
    ...[...(config.admin?.operators.values() ?? [])].map(({ token }) => token),
    config.xxlJob?.accessToken ?? '',
    ...(config.alerts ? alertSecrets(config.alerts) : []),
    unescape(URL.parse(config.database)?.password ?? ''),
    ...[...config.platforms.values()].flatMap((settings) => platformTypeOf(settings).secrets(settings)),
    ...[...config.suppliers.values()].flatMap((settings) => supplierTypeOf(settings).secrets(settings)),
    ...[...config.apps.values()].flatMap(({ token, push }) => [
      token,
      keyOfSigningSecret(push?.signingSecret ?? ''),
    ]),
  ];
}
