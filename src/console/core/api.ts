import type { AdminSession } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { sentence, t } from './language.js';

/** Kept for this tab only, and sent as a header. With no cookie, another site has nothing to ride on. */
const TOKEN_KEY = 'budan-token';
const SIGN_IN_TIMEOUT_MS = 10_000;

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

/** The service did not answer, or cannot for now. Asking again may help. */
export function isOutage(error: unknown): boolean {
  return error instanceof NoAnswerError || (error instanceof ApiError && error.status >= 500);
}

export class NoAnswerError extends Error {
  constructor() {
    super(t('The service does not answer.', '服务无响应。'));
  }
}

let signedIn: AdminSession | undefined;
let tellRevoked: (() => void) | undefined;

/** For when the service stops knowing the token that is in use. */
export function onRevoked(listener: () => void): void {
  tellRevoked = listener;
}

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

/** The token is kept through an outage, which says nothing against it. */
export async function signIn(token: string): Promise<void> {
  sessionStorage.setItem(TOKEN_KEY, token.trim());
  try {
    signedIn = await get<AdminSession>('session', {}, AbortSignal.timeout(SIGN_IN_TIMEOUT_MS));
  } catch (error) {
    if (!isOutage(error) && savedToken() === token.trim()) sessionStorage.removeItem(TOKEN_KEY);
    throw error;
  }
}

export function signOut(): void {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

export async function get<Answer>(path: string, query: Query = {}, signal?: AbortSignal): Promise<Answer> {
  return (await (await request(path + queryString(query), { signal })).json().catch(noAnswer)) as Answer;
}

/** Text is sent as it is, so that a long number which somebody typed keeps its digits. */
export async function post<Answer>(path: string, given: object | string): Promise<Answer> {
  const body = typeof given === 'string' || given instanceof Blob ? given : JSON.stringify(given);
  return (await (await request(path, { method: 'POST', body })).json().catch(noAnswer)) as Answer;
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
  }).catch(noAnswer);
  if (response.ok) return response;
  if (response.status === 401) {
    if (signedIn && token === savedToken() && path !== 'session') {
      sessionStorage.removeItem(TOKEN_KEY);
      tellRevoked?.();
    }
    throw wrongToken;
  }
  const { detail, detailCode } = (await response.json().catch(() => ({}))) as Problem;
  const message = detailCode ? sentence(detailCode) : detail;
  // Such an answer is a proxy's, which could not reach the service.
  if (message === undefined && response.status >= 500) noAnswer();
  throw new ApiError(message ?? `HTTP ${response.status}`, detailCode, response.status);
}

function noAnswer(): never {
  throw new NoAnswerError();
}
