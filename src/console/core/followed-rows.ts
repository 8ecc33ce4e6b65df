import { useEffect, useMemo, useState } from 'preact/hooks';
import { keepReading, problemOf, REFRESH_MS, type Reading } from './loading.js';

/**
 * Keeps the rows of a list up to date by their ids, so that none moves under the pointer and no search is repeated.
 * While `isHeld`, they stay as they are: an action must go by the versions that were ticked.
 */
export function useFollowedRows<Row>(
  listed: Row[] | undefined,
  { path, idName }: { path: string; idName: keyof Row & string },
  isHeld: boolean,
): { rows: Row[]; error?: string } {
  const asListed = useMemo(() => ({ listed, data: listed, readAt: Date.now() }), [listed]);
  const [state, setState] = useState<Reading<Row[]> & { listed?: Row[] }>(asListed);
  useEffect(() => {
    if (isHeld || !listed?.length) return undefined;
    const ids = new URLSearchParams(listed.map((row) => [idName, String(row[idName])]));
    const note = (read: Reading<Row[]>): void =>
      setState((last) => ({ ...(last.listed === listed ? last : asListed), ...read }));
    return keepReading(`${path}?${ids.toString()}`, note, { everyMs: REFRESH_MS, firstInMs: REFRESH_MS });
  }, [listed, isHeld]);
  const reading = state.listed === listed ? state : asListed;
  return { rows: reading.data ?? [], error: problemOf(reading) };
}
