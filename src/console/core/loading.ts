import { useEffect, useState } from 'preact/hooks';
import type { Reason } from '../../lib/reasons/reason.js';
import { ApiError, get, isOutage, NoAnswerError, queryString, type Query } from './api.js';
import { formatTime } from './format.js';
import { t } from './language.js';

export const REFRESH_MS = 3000;
/** A refresh that takes longer leaves figures that are no longer current. */
const OVERDUE_MS = 8000;
/** A connection that hangs must not end the refreshing for good. */
const GIVE_UP_MS = 60_000;

export interface Loaded<Data> {
  data?: Data;
  /** If there is `data` too, it says how old that is. */
  error?: string;
  /** Of the error, if the service gave one. */
  reason?: Reason;
  reload: () => void;
}

export interface Reading<Data> {
  address?: string;
  data?: Data;
  readAt?: number;
  reason?: Reason;
  error?: string;
}

/** With `everyMs` it is read again and again while the tab is in view. Through an outage it is, in any case. */
export function useLoaded<Data>(path: string, query: Query = {}, everyMs?: number): Loaded<Data> {
  const address = path + queryString(query);
  const [state, setState] = useState<Reading<Data>>({});
  const [reloads, setReloads] = useState(0);
  const reload = (): void => setReloads((count) => count + 1);

  useEffect(() => {
    const note = (read: Reading<Data>): void =>
      setState((last) => ({ ...(last.address === address && last), address, ...read }));
    return keepReading(address, note, { everyMs });
  }, [address, reloads, everyMs]);

  const reading: Reading<Data> = state.address === address ? state : {};
  return { data: reading.data, reason: reading.reason, error: problemOf(reading), reload };
}

/** Gives `note` what each read has changed, until the function that it returns is called. */
export function keepReading<Data>(
  address: string,
  note: (read: Reading<Data>) => void,
  { everyMs, firstInMs }: { everyMs?: number; firstInMs?: number },
): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isWanted = true;
  const load = async (): Promise<void> => {
    let waitMs = everyMs;
    let read: Reading<Data>;
    if (everyMs) timer = setTimeout(() => note({ error: new NoAnswerError().message }), OVERDUE_MS);
    try {
      const data = await get<Data>(address, {}, everyMs ? AbortSignal.timeout(GIVE_UP_MS) : undefined);
      read = { data, readAt: Date.now(), error: undefined, reason: undefined };
    } catch (error) {
      const answer = error instanceof ApiError ? error : undefined;
      read = { error: (error as Error).message, reason: answer?.reason };
      // A 500 is a fault in the service, which the same request would only meet again.
      if (isOutage(error) && answer?.status !== 500) waitMs ??= REFRESH_MS;
    }
    clearTimeout(timer);
    if (!isWanted) return;
    note(read);
    if (waitMs) timer = setTimeout(loadWhenInView, waitMs);
  };
  const loadWhenInView = (): void => {
    if (document.hidden) document.addEventListener('visibilitychange', loadWhenInView, { once: true });
    else void load();
  };
  if (firstInMs) timer = setTimeout(loadWhenInView, firstInMs);
  else void load();
  return () => {
    isWanted = false;
    clearTimeout(timer);
    document.removeEventListener('visibilitychange', loadWhenInView);
  };
}

/** The error, with the age of any data that is still shown. */
export function problemOf({ error, readAt }: Reading<unknown>): string | undefined {
  if (error === undefined || readAt === undefined) return error;
  const time = formatTime(readAt);
  return t(
    `Not current: nothing has been read since ${time}. ${error}`,
    `数据已过时：${time} 之后未能更新。${error}`,
  );
}

/** For a button that starts something which can fail. */
export function useAttempt(): {
  isBusy: boolean;
  error?: string;
  attempt: (work: () => Promise<unknown>) => void;
} {
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const attempt = (work: () => Promise<unknown>): void => {
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error: unknown) => setState({ isBusy: false, error: (error as Error).message }),
    );
  };
  return { ...state, attempt };
}
