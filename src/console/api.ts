import type { Session } from '../http/api/answers.js';
import { t } from './language.js';

/** Kept for this tab only, and sent as a header. With no cookie, another site has nothing to ride on. */
const TOKEN_KEY = 'budan-token';

export type Query = Record<string, string | undefined>;

let signedIn: Session | undefined;

export function session(): Session {
  if (!signedIn) throw new Error('nobody is signed in');
  return signedIn;
}

export function mayAct(): boolean {
  return session().access === 'full';
}

export function savedToken(): string | null {
  return sessionStorage.getItem(TOKEN_KEY);
}

export async function signIn(token: string): Promise<void> {
  sessionStorage.setItem(TOKEN_KEY, token.trim());
  try {
    signedIn = await get<Session>('session');
  } catch (error) {
    sessionStorage.removeItem(TOKEN_KEY);
    throw error;
  }
}

export function signOut(): void {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

export function get<Answer>(path: string, query: Query = {}): Promise<Answer> {
  return request(path + queryString(query));
}

/** Text is sent as it is, so that a long number which somebody typed keeps its digits. */
export function post<Answer>(path: string, body: object | string): Promise<Answer> {
  return request(path, { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) });
}

export function queryString(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : '';
}

async function request<Answer>(path: string, options?: RequestInit): Promise<Answer> {
  const wrongToken = new Error(t('That token is not known.', '令牌无效。'));
  const token = savedToken() ?? '';
  if (/[^ -~]/.test(token)) throw wrongToken;
  const response = await fetch(`api/${path}`, {
    ...options,
    headers: { authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new Error(t('The service does not answer.', '服务无响应。'));
  });
  if (response.ok) return (await response.json()) as Answer;
  if (response.status === 401 && signedIn) signOut();
  if (response.status === 401) throw wrongToken;
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Error(problem.detail ?? `HTTP ${response.status}`);
}
