import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../core/format.js';
import { t } from '../core/language.js';
import { Table, type Column } from './display.js';

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  empty?: string;
  pageSize?: number;
  /** If there are more than were sent. */
  total?: number;
}

/** For rows that are all at hand, and may be too many to show at once. */
export function PagedTable<Row>(props: Props<Row>): JSX.Element {
  const { rows, columns, empty = '', pageSize = 100, total = rows.length } = props;
  const [wanted, setFirst] = useState(0);
  const first = wanted < rows.length ? wanted : 0;
  const last = Math.min(first + pageSize, rows.length);
  const [range, all] = [`${formatCount(first + 1)}–${formatCount(last)}`, formatCount(total)];
  return (
    <>
      <Table rows={rows.slice(first, last)} columns={columns} empty={empty} />
      {total > pageSize && (
        <div class="buttons">
          <span>{t(`${range} of ${all}`, `第 ${range} 条，共 ${all} 条`)}</span>
          <button disabled={first === 0} onClick={() => setFirst(first - pageSize)}>
            {t('Previous', '上一页')}
          </button>
          <button disabled={last === rows.length} onClick={() => setFirst(last)}>
            {t('Next', '下一页')}
          </button>
        </div>
      )}
    </>
  );
}
