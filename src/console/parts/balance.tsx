import type { JSX } from 'preact';
import type { DestinationStatus } from '../../domain/views/status.js';
import { mayAct, post } from '../core/api.js';
import { formatSpan, formatTime, formatYuan } from '../core/format.js';
import { readReport } from '../core/job-reports.js';
import { t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';

interface Props {
  supplier: string;
  balance: NonNullable<DestinationStatus['balance']>;
  now: number;
  onChecked: () => void;
}

export function Balance({ supplier, balance, now, onChecked }: Props): JSX.Element {
  const { isBusy, error, attempt } = useAttempt();
  const check = async (): Promise<void> => {
    const { tone, lines } = readReport('check-balances', await post('jobs/check-balances/run', { supplier }));
    if (tone === 'bad') throw new Error(lines.join(' '));
    onChecked();
  };
  const age = formatSpan(Math.max(1000, now - balance.checkedAt));
  return (
    <>
      <span class={balance.low ? 'badge bad' : undefined}>{formatYuan(balance.balanceFen)}</span>
      <small title={formatTime(balance.checkedAt)}>
        {t(`${age} ago`, `${age}前`)}{' '}
        {mayAct() && (
          <button class="plain small" disabled={isBusy} onClick={() => attempt(check)}>
            {t('Refresh', '刷新')}
          </button>
        )}
      </small>
      {error !== undefined && (
        <small class="bad failure" role="alert">
          {error}
        </small>
      )}
    </>
  );
}
