// A list of order numbers, as support is sent them.
import type { JSX } from 'preact';
import type { MissingOrders } from '../../domain/views/orders.js';
import { splitPastedList } from '../../lib/input/pasted-list.js';
import type { Query } from '../core/api.js';
import { t } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { Problem } from './display.js';
import { Field, useValidity } from './form.js';

/** The list goes in an address, of which proxies commonly take 8 KiB. */
const MAX_ADDRESS_LENGTH = 7000;

export function NumbersFilter({ query }: { query: Query }): JSX.Element {
  const { handlers, problem } = useValidity(objectionTo);
  return (
    <Field label={t('Many order numbers', '批量订单号')}>
      <textarea
        name="numbers"
        rows={1}
        placeholder={t('Paste a list', '可整列粘贴')}
        defaultValue={query.numbers}
        {...handlers}
      />
      {problem}
    </Field>
  );
}

export function withTidyNumbers(values: Query): Query {
  return { ...values, numbers: splitPastedList(values.numbers ?? '').join(' ') };
}

export function MissingNumbers({ filter }: { filter: Query }): JSX.Element {
  const { data, error } = useLoaded<MissingOrders>('orders/missing', filter);
  if (!data) return <Problem text={error} />;
  const { unknown, filteredOut } = data;
  const total = splitPastedList(filter.numbers ?? '').length;
  const found = total - unknown.length - filteredOut.length;
  return (
    <p class={`banner ${found < total ? 'warn' : 'plain'}`} role="status">
      {t(`Found ${found} of ${total} numbers.`, `共 ${total} 个订单号，找到 ${found} 个。`)}
      {unknown.length > 0 && <span class="names">{t('Not found: ', '未找到：') + unknown.join(' ')}</span>}
      {filteredOut.length > 0 && (
        <span class="names">
          {t('Left out by the other filters: ', '不符合其他筛选条件：') + filteredOut.join(' ')}
        </span>
      )}
    </p>
  );
}

function objectionTo(text: string): string | undefined {
  const numbers = splitPastedList(text);
  const { length } = new URLSearchParams({ numbers: numbers.join(' ') }).toString();
  if (length <= MAX_ADDRESS_LENGTH) return undefined;
  const most = Math.floor((numbers.length * MAX_ADDRESS_LENGTH) / length) - 1;
  return t(
    `Paste at most ${most} at a time; these are ${numbers.length}.`,
    `每次最多粘贴 ${most} 个，现有 ${numbers.length} 个。`,
  );
}
