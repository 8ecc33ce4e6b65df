import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../core/language.js';
import type { Column } from './display.js';

interface Ticks<Row> {
  column: Column<Row>;
  rows: Row[];
  isTickedByItself: (row: Row) => boolean;
  clear: () => void;
}

/** A column of boxes, and the rows that are ticked. A row with no id has no box. */
export function useTicks<Row>(
  rows: Row[],
  idOf: (row: Row) => string | undefined,
  { takesAll = false, pageRows = rows }: { takesAll?: boolean; pageRows?: Row[] } = {},
): Ticks<Row> {
  const [ticked, setTicked] = useState<{ id: string; by: 'page' | 'row' }[]>([]);
  const tickOf = (row: Row): 'page' | 'row' | undefined => ticked.find(({ id }) => id === idOf(row))?.by;
  const box = (by: 'page' | 'row', covered: Row[], label: string): JSX.Element | null => {
    const ids = covered.flatMap((row) => idOf(row) ?? []);
    const isTicked = (id: string): boolean => ticked.some((tick) => tick.id === id);
    const tick = (): void =>
      setTicked([...ticked, ...ids.filter((id) => !isTicked(id)).map((id) => ({ id, by }))]);
    const untick = (): void => setTicked(by === 'page' ? [] : ticked.filter(({ id }) => !ids.includes(id)));
    return ids.length === 0 ? null : (
      <input
        type="checkbox"
        aria-label={label}
        checked={takesAll || ids.every(isTicked)}
        disabled={takesAll}
        onChange={(event) => (event.currentTarget.checked ? tick() : untick())}
      />
    );
  };
  return {
    column: [
      box('page', pageRows, t('Tick this page', '勾选本页')),
      (row) => box('row', [row], t('Tick', '勾选')),
      'tight',
    ],
    rows: rows.filter(tickOf),
    isTickedByItself: (row) => tickOf(row) === 'row',
    clear: () => setTicked([]),
  };
}
