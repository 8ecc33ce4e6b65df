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

interface Reading<Data> {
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
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isWanted = true;
    const note = (read: Reading<Data>): void => {
      if (isWanted) setState((last) => ({ ...(last.address === address && last), address, ...read }));
    };
    const load = async (): Promise<void> => {
      let waitMs = everyMs;
      if (everyMs) timer = setTimeout(() => note({ error: new NoAnswerError().message }), OVERDUE_MS);
      try {
        const data = await get<Data>(address, {}, everyMs ? AbortSignal.timeout(GIVE_UP_MS) : undefined);
        note({ data, readAt: Date.now(), error: undefined, reason: undefined });
      } catch (error) {
        note({
          error: (error as Error).message,
          reason: error instanceof ApiError ? error.reason : undefined,
        });
        if (isOutage(error)) waitMs ??= REFRESH_MS;
      }
      clearTimeout(timer);
      if (isWanted && waitMs) timer = setTimeout(loadWhenInView, waitMs);
    };
    const loadWhenInView = (): void => {
      if (document.hidden) document.addEventListener('visibilitychange', loadWhenInView, { once: true });
      else void load();
    };
    void load();
    return () => {
      isWanted = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', loadWhenInView);
    };
  }, [address, reloads, everyMs]);

  const { data, readAt, error, reason }: Reading<Data> = state.address === address ? state : {};
  return {
    data,
    reason,
    error: error !== undefined && readAt !== undefined ? withAge(error, readAt) : error,
    reload,
  };
}

function withAge(error: string, readAt: number): string {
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
