import { useEffect, useState } from 'preact/hooks';
import type { Reason } from '../../lib/reasons/reason.js';
import { ApiError, get, queryString, type Query } from './api.js';

export const REFRESH_MS = 3000;

export interface Loaded<Data> {
  data?: Data;
  error?: string;
  /** Of the error, if the service gave one. */
  reason?: Reason;
  reload: () => void;
}

/** With `everyMs` it is read again and again while the tab is in view. What was read stays through an error. */
export function useLoaded<Data>(path: string, query: Query = {}, everyMs?: number): Loaded<Data> {
  const address = path + queryString(query);
  const [state, setState] = useState<{ address?: string; data?: Data; error?: string; reason?: Reason }>({});
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isWanted = true;
    const load = async (isRepeat: boolean): Promise<void> => {
      if (!isRepeat || !document.hidden) {
        const read = await get<Data>(address).then(
          (data) => ({ data, error: undefined, reason: undefined }),
          (error: unknown) => ({
            error: (error as Error).message,
            reason: error instanceof ApiError ? error.reason : undefined,
          }),
        );
        if (isWanted) setState((last) => ({ ...(last.address === address && last), address, ...read }));
      }
      if (isWanted && everyMs) timer = setTimeout(() => void load(true), everyMs);
    };
    void load(false);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [address, reloads, everyMs]);

  return { ...(state.address === address && state), reload: () => setReloads((count) => count + 1) };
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
