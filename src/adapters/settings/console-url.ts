import { isIPv6 } from 'node:net';
import type { Config } from './schema.js';

const EVERY_INTERFACE = ['0.0.0.0', '::'];

/** Where operators open the console, with no slash at the end. Undefined if the settings do not tell. */
export function consoleUrlOf({ admin }: Config): string | undefined {
  if (!admin || admin.publicUrl !== undefined) return admin?.publicUrl;
  const { host, port } = admin.listen;
  if (port === 0 || EVERY_INTERFACE.includes(host)) return undefined;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
