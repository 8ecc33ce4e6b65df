// What a mysql:// URL may say. The driver itself only warns of an option that it does not know, and connects without it.
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { resolve } from 'node:path';
import type { SslOptions } from 'mysql2';
import { messageOf } from '../../../lib/errors.js';
import { InputError } from '../../../lib/reasons/errors.js';

const SSL_MODES = ['DISABLED', 'PREFERRED', 'REQUIRED', 'VERIFY_CA', 'VERIFY_IDENTITY'];
const FILE_OPTIONS = ['ssl-ca', 'ssl-cert', 'ssl-key'];
const TLS_OPTIONS = ['ssl-mode', ...FILE_OPTIONS];
/** mysql2's own, but for those that a URL cannot carry, or that change how statements and rows are written. */
const DRIVER_OPTIONS =
  `allowPublicKeyRetrieval charset charsetNumber compress connectAttributes connectionLimit
  connectTimeout dateStrings debug decimalNumbers disableEval enableCleartextPlugin enableKeepAlive flags gracefulEnd
  idleTimeout insecureAuth jsonStrings keepAliveInitialDelay localAddress maxAllowedPacket maxIdle maxPreparedStatements
  multipleStatements namedPlaceholders password1 password2 password3 passwordSha1 pipelining queueLimit resetOnRelease
  serverPublicKey socketPath ssl stringifyObjects supportBigNumbers timezone trace waitForConnections`.split(
    /\s+/,
  );

export const DATABASE_URL_FORM =
  'must be sqlite:PATH for a file, or mysql://user:password@host:3306/name with special characters percent-encoded';

export interface MysqlTarget {
  /** Without the options that the driver does not know. */
  url: URL;
  ssl?: SslOptions;
  /** Whether plain text will do if the server has no TLS. */
  isTlsOptional: boolean;
}

/** Completes a sentence that begins with the setting's name. It never quotes the password. */
export function problemInMysqlUrl(text: string): string | undefined {
  const url = URL.parse(text);
  // With a bare "/", "?" or "#" in it, part of the password is read as the path or as an option.
  if (!url || url.pathname.length < 2 || url.hash || (!url.username && text.includes('@')))
    return DATABASE_URL_FORM;
  const parts = {
    password: url.password,
    'user name': url.username,
    host: url.hostname,
    'database name': url.pathname,
  };
  for (const [name, part] of Object.entries(parts)) {
    if (!isPercentEncoded(part)) return `has a "%" in its ${name}; write it as %25`;
  }
  const names = [...url.searchParams.keys()];
  for (const [index, name] of names.entries()) {
    if (!/^[\w.-]+$/.test(name)) return DATABASE_URL_FORM;
    if (names.indexOf(name) < index) return `has the option ${name} twice`;
    if (!TLS_OPTIONS.includes(name) && !DRIVER_OPTIONS.includes(name))
      return `has the unknown option ${name}; ${/ssl|tls/i.test(name) ? `for TLS there are ${TLS_OPTIONS.join(', ')}` : 'remove it'}`;
  }
  return problemInTlsOptions(url);
}

/** Makes the paths of certificates absolute. */
export function withFilesIn(directory: string, text: string): string {
  const url = new URL(text);
  const given = FILE_OPTIONS.filter((name) => url.searchParams.has(name));
  for (const name of given) url.searchParams.set(name, resolve(directory, url.searchParams.get(name) ?? ''));
  return given.length > 0 ? url.href : text;
}

export function readMysqlTarget(text: string): MysqlTarget {
  const url = new URL(text);
  const mode = sslModeOf(url);
  const [ca, cert, key] = FILE_OPTIONS.map((name) => readFileOption(url, name));
  for (const name of TLS_OPTIONS) url.searchParams.delete(name);
  const verifyIdentity = mode === 'VERIFY_IDENTITY';
  const ssl = { ca, cert, key, verifyIdentity, rejectUnauthorized: verifyIdentity || ca !== undefined };
  return { url, ssl: mode === 'DISABLED' ? undefined : ssl, isTlsOptional: mode === 'PREFERRED' };
}

function problemInTlsOptions(url: URL): string | undefined {
  const has = (name: string): boolean => url.searchParams.has(name);
  const mode = sslModeOf(url);
  if (has('ssl') && TLS_OPTIONS.some(has)) return 'has both ssl and ssl-… options; keep one kind';
  if (!/^(?:false|Amazon RDS|\{.*\})$/s.test(url.searchParams.get('ssl') ?? 'false'))
    return 'has a value for ssl that the driver does not take; write ssl-mode=REQUIRED';
  if (!SSL_MODES.includes(mode)) return `has an ssl-mode that is not one of ${SSL_MODES.join(', ')}`;
  if (['DISABLED', 'PREFERRED'].includes(mode) && FILE_OPTIONS.some(has))
    return `names a certificate, but ssl-mode=${mode} allows plain text; write ssl-mode=REQUIRED`;
  if (mode === 'VERIFY_CA' && !has('ssl-ca')) return 'needs ssl-ca=FILE for ssl-mode=VERIFY_CA';
  if (has('ssl-cert') !== has('ssl-key')) return 'needs ssl-cert and ssl-key together';
  // Given an address, the driver holds the certificate against the name "localhost".
  if (mode === 'VERIFY_IDENTITY' && isIP(url.hostname.replace(/^\[|\]$/g, '')))
    return "needs the server's host name for ssl-mode=VERIFY_IDENTITY; with an IP address, use VERIFY_CA";
  return undefined;
}

function sslModeOf({ searchParams }: URL): string {
  const implied = FILE_OPTIONS.some((name) => searchParams.has(name)) ? 'REQUIRED' : 'DISABLED';
  return searchParams.get('ssl-mode')?.toUpperCase() ?? implied;
}

function readFileOption({ searchParams }: URL, name: string): string | undefined {
  const path = searchParams.get(name);
  if (path === null) return undefined;
  let pem: string;
  try {
    pem = readFileSync(path, 'utf8');
  } catch (error) {
    throw new InputError(`the database's ${name} cannot be read: ${messageOf(error)}`);
  }
  if (!pem.includes('-----BEGIN '))
    throw new InputError(`the database's ${name}, ${path}, is not a PEM file`);
  return pem;
}

function isPercentEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}
