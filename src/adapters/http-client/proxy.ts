import { unescape } from 'node:querystring';

interface HasProxy {
  proxy?: string;
}

/** A destination's own setting wins over the one for all. */
export function proxyFor(destination: HasProxy | undefined, config: HasProxy): string | undefined {
  const proxy = destination?.proxy ?? config.proxy;
  return proxy === 'none' ? undefined : proxy;
}

/** The user and password of a proxy's URL, as Basic authentication writes them. */
export function proxyCredentials(proxy: string): string | undefined {
  const { username = '', password = '' } = URL.parse(proxy) ?? {};
  if (username === '' && password === '') return undefined;
  return Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
}

export function proxySecrets({ proxy = '' }: HasProxy = {}): string[] {
  const password = URL.parse(proxy)?.password ?? '';
  return [password, unescape(password), proxyCredentials(proxy) ?? ''];
}
