import { useEffect, useState } from 'preact/hooks';
import { get } from './api.js';
import { REFRESH_MS } from './loading.js';

/**
 * Keeps the rows of a list up to date by their ids, so that none moves under the pointer and no search is repeated.
 * While `isHeld`, they stay as they are: an action must go by the versions that were ticked.
 */
export function useFollowedRows<Row>(
  listed: Row[] | undefined,
  { path, idName }: { path: string; idName: keyof Row & string },
  isHeld: boolean,
): { rows: Row[]; error?: string } {
  const [state, setState] = useState<{ listed?: Row[]; rows?: Row[]; error?: string }>({});
  useEffect(() => {
    if (isHeld || !listed?.length) return undefined;
    const ids = new URLSearchParams(listed.map((row) => [idName, String(row[idName])]));
    let isWanted = true;
    const refresh = async (): Promise<void> => {
      if (!document.hidden) {
        const read = await get<Row[]>(`${path}?${ids.toString()}`).then(
          (rows) => ({ rows, error: undefined }),
          (error: unknown) => ({ error: (error as Error).message }),
        );
        if (isWanted) setState((last) => ({ ...(last.listed === listed && last), listed, ...read }));
      }
      if (isWanted) timer = setTimeout(() => void refresh(), REFRESH_MS);
    };
    let timer = setTimeout(() => void refresh(), REFRESH_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [listed, isHeld]);
  return { rows: listed ?? [], ...(state.listed === listed && state) };
}
