import { useEffect, useState } from 'preact/hooks';
import { queryString, type Query } from './api.js';

export interface PageAddress {
  page: string;
  id: string | undefined;
  query: Query;
}

/** After the `#`, so that a page's address can be shared and the service need not know the pages. */
export function link(path: string, query: Query = {}): string {
  return `#/${path}${queryString(query)}`;
}

export function go(path: string, query?: Query): void {
  location.hash = link(path, query);
}

/** A link may bring a token after its `#`, which is never sent to a server. It is wiped from the history at once. */
export function takeTokenFromLink(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null || location.hash.startsWith('#/')) return null;
  history.replaceState(null, '', link(''));
  return token;
}

export function usePageAddress(): PageAddress {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [, page = '', id, search] = /^#\/(\w*)(?:\/(\w+))?(?:\?(.*))?$/.exec(hash) ?? [];
  return { page, id, query: Object.fromEntries(new URLSearchParams(search)) };
}
