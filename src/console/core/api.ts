import type { AdminSession } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { sentence, t } from './language.js';

/** Kept for this tab only, and sent as a header. With no cookie, another site has nothing to ride on. */
const TOKEN_KEY = 'budan-token';

export type Query = Record<string, string | undefined>;

interface Problem {
  detail?: string;
  detailCode?: Reason;
}

/** The service answered, and said no. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly reason: Reason | undefined,
    readonly status: number,
  ) {
    super(message);
  }
}

let signedIn: AdminSession | undefined;

export function session(): AdminSession {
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
    signedIn = await get<AdminSession>('session');
  } catch (error) {
    sessionStorage.removeItem(TOKEN_KEY);
    throw error;
  }
}

export function signOut(): void {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

export async function get<Answer>(path: string, query: Query = {}): Promise<Answer> {
  return (await (await request(path + queryString(query))).json()) as Answer;
}

/** Text is sent as it is, so that a long number which somebody typed keeps its digits. */
export async function post<Answer>(path: string, given: object | string): Promise<Answer> {
  const body = typeof given === 'string' || given instanceof Blob ? given : JSON.stringify(given);
  return (await (await request(path, { method: 'POST', body })).json()) as Answer;
}

export async function download(path: string, query: Query): Promise<void> {
  const response = await request(path + queryString(query));
  const [, name] = /filename="(.+)"/.exec(response.headers.get('content-disposition') ?? '') ?? [];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function queryString(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : '';
}

async function request(path: string, options?: RequestInit): Promise<Response> {
  const wrongToken = new Error(t('That token is not known.', '令牌无效。'));
  const token = savedToken() ?? '';
  if (/[^ -~]/.test(token)) throw wrongToken;
  const response = await fetch(`api/${path}`, {
    ...options,
    headers: { authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new Error(t('The service does not answer.', '服务无响应。'));
  });
  if (response.ok) return response;
  if (response.status === 401 && signedIn) signOut();
  if (response.status === 401) throw wrongToken;
  const { detail, detailCode } = (await response.json().catch(() => ({}))) as Problem;
  throw new ApiError(
    detailCode ? sentence(detailCode) : (detail ?? `HTTP ${response.status}`),
    detailCode,
    response.status,
  );
}
