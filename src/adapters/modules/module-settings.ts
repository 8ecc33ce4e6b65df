// What supplier modules and platform modules have in common: their settings, and how they are loaded.
import { basename } from 'node:path';
import { z } from 'zod';
import { isSameSecret } from '../../lib/http/signatures.js';
import { secretList, section, text } from '../../lib/input/setting-fields.js';
import { importUserModule } from '../../lib/input/user-module.js';
import { isSecretName } from '../../lib/logging/named-secrets.js';
import { send } from '../http-client/outbound.js';

export const moduleSettings = z.strictObject({
  type: z.literal('module'),
  path: text,
  options: section(z.record(z.string(), z.unknown())),
  secrets: section(z.record(z.string(), secretList())),
});
type Settings = z.output<typeof moduleSettings>;

/** What a module's default export is called with, once on each worker thread. */
export interface ModuleParts<Options = Record<string, unknown>, Secret extends string = string> {
  /** As written in the configuration, where every value is text. */
  options: Options;
  /** They are masked wherever they turn up. Of a list, this has the first. */
  secrets: Record<Secret, string>;
  /** For checking what comes in: while a secret is being replaced, it has several values. */
  acceptedSecrets: Record<Secret, readonly string[]>;
  /** Makes one request, once, through the proxy and within the call's time. */
  send: typeof send;
  /** Compares a signature or a token in constant time. */
  isSameSecret: typeof isSameSecret;
}

/** The module's default export, or what that makes if it is a function. A class whose `method` is static is used as it is. */
export async function loadModule(
  { path, options, secrets }: Settings,
  directory: string,
  method?: string,
): Promise<unknown> {
  const exported = await importUserModule(path, directory);
  if (typeof exported !== 'function' || (method !== undefined && method in exported)) return exported;
  const firsts = Object.fromEntries(Object.entries(secrets).map(([name, [first]]) => [name, first]));
  const parts: ModuleParts = { options, secrets: firsts, acceptedSecrets: secrets, send, isSameSecret };
  return (exported as (parts: ModuleParts) => unknown)(parts);
}

export function hasMethods(value: unknown, required: string[], optional: string[]): boolean {
  const members = (value ?? {}) as Record<string, unknown>;
  const present = optional.filter((name) => members[name] !== undefined);
  return [...required, ...present].every((name) => typeof members[name] === 'function');
}

/** A key that was put among the options by mistake is masked too. */
export function secretsOfModule({ options, secrets }: Settings): string[] {
  const misplaced = Object.entries(options).flatMap(([name, value]) =>
    isSecretName(name) && typeof value === 'string' ? value : [],
  );
  return [...Object.values(secrets).flat(), ...misplaced];
}

/** Any option may name the account. The folder does not, since it changes from one deployment to the next. */
export function identityOfModule({ path, options }: Settings): string {
  const naming = Object.entries(options).filter(([name]) => !isSecretName(name));
  return (
    basename(path) + (naming.length > 0 ? JSON.stringify(naming.sort(([a], [b]) => (a < b ? -1 : 1))) : '')
  );
}
