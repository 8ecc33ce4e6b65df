import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../core/language.js';
import type { Column } from './display.js';

/** A column of boxes, and the rows that are ticked. A row with no id has no box. */
export function useTicks<Row>(
  rows: Row[],
  idOf: (row: Row) => string | undefined,
  takesAll = false,
): { column: Column<Row>; rows: Row[]; clear: () => void } {
  const [ticked, setTicked] = useState<string[]>([]);
  const box = (covered: Row[], label: string): JSX.Element | null => {
    const ids = covered.flatMap((row) => idOf(row) ?? []);
    const tick = (isOn: boolean): void =>
      setTicked([...ticked.filter((id) => !ids.includes(id)), ...(isOn ? ids : [])]);
    return ids.length === 0 ? null : (
      <input
        type="checkbox"
        aria-label={label}
        checked={takesAll || ids.every((id) => ticked.includes(id))}
        disabled={takesAll}
        onChange={(event) => tick(event.currentTarget.checked)}
      />
    );
  };
  return {
    column: [box(rows, t('Tick this page', '勾选本页')), (row) => box([row], t('Tick', '勾选')), 'tight'],
    rows: rows.filter((row) => ticked.some((id) => id === idOf(row))),
    clear: () => setTicked([]),
  };
}
