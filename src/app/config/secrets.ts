import { unescape } from 'node:querystring';
import { alertSecrets } from '../../adapters/alerts/alert-settings.js';
import { proxySecrets } from '../../adapters/http-client/proxy.js';
import { keyOfSigningSecret } from '../../adapters/http-client/webhook.js';
import { platformTypeOf } from '../../adapters/platforms/platform-types.js';
import type { Config } from '../../adapters/settings/schema.js';
import { supplierTypeOf } from '../../adapters/suppliers/supplier-types.js';
import { secretsInEnvironment } from '../../lib/logging/named-secrets.js';

export function secretsOf(config: Config): string[] {
  return [
    // Modules read their keys from there.
    ...secretsInEnvironment(process.env),
    ...(config.cardKey ?? []),
    ...(config.admin?.token ?? []),
    ...[...(config.admin?.operators.values() ?? [])].flatMap(({ token }) => token),
    ...(config.xxlJob?.accessToken ?? []),
    ...(config.alerts ? alertSecrets(config.alerts) : []),
    unescape(URL.parse(config.database)?.password ?? ''),
    ...[...config.platforms.values()].flatMap((settings) => platformTypeOf(settings).secrets(settings)),
    ...[...config.suppliers.values()].flatMap((settings) => supplierTypeOf(settings).secrets(settings)),
    ...[...config.apps.values()].flatMap(({ token, push }) => [
      ...token,
      ...(push?.signingSecret.map(keyOfSigningSecret) ?? []),
      ...proxySecrets(push),
    ]),
    ...[
      config,
      config.alerts,
      config.xxlJob,
      ...config.platforms.values(),
      ...config.suppliers.values(),
    ].flatMap(proxySecrets),
  ];
}
