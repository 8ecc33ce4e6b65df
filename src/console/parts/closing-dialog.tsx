import type { JSX } from 'preact';
import type { ClosingReport, DiscrepancyAmounts, DiscrepancySelection } from '../../domain/views/reports.js';
import { post, type Query } from '../core/api.js';
import { formatAmount, formatCount } from '../core/format.js';
import { t } from '../core/language.js';
import { useAttempt, useLoaded } from '../core/loading.js';
import { Dialog } from './dialog.js';
import { Problem, WhenLoaded } from './display.js';
import { ConfirmButtons, Form, NoteField } from './form.js';

export interface ClosingTarget {
  filter: Query;
  /** The rows, or the terms of the filter. */
  names: string[];
}

/** Closes exactly what it has counted. If that has changed meanwhile, it counts again. */
export function ClosingDialog({
  filter,
  names,
  onClose,
}: ClosingTarget & { onClose: () => void }): JSX.Element {
  const selection = useLoaded<DiscrepancySelection>('discrepancies/selection', filter);
  const { isBusy, error, attempt } = useAttempt();
  const close = async (note: string | undefined): Promise<void> => {
    try {
      const { confirm } = selection.data ?? {};
      const { closed, changed } = await post<ClosingReport>('discrepancies/close', {
        ...filter,
        note,
        confirm,
      });
      if (changed.length > 0)
        throw new Error(
          t(
            `Closed: ${closed.length}. Left open, since their amount has just changed: ${changed.length}.`,
            `已关闭 ${closed.length} 条。另有 ${changed.length} 条金额刚刚变化，未关闭。`,
          ),
        );
      onClose();
    } catch (problem) {
      selection.reload();
      throw problem;
    }
  };

  return (
    <Dialog title={t('Close discrepancies', '关闭差异')} onClose={onClose}>
      <Form onSubmit={({ note }) => attempt(() => close(note))}>
        <ul class="refusals">
          {names.map((name) => (
            <li>{name}</li>
          ))}
        </ul>
        <WhenLoaded loaded={selection}>
          {(amounts) => (
            <p class="banner warn" role="status">
              {amounts.count === 0
                ? t('None of these is open any more.', '所选差异均已不再处于未关闭状态。')
                : t('This closes ', '将关闭 ') + describeAmounts(amounts)}
            </p>
          )}
        </WhenLoaded>
        <p>{t('Say what was done about it. No order changes.', '请说明处理方式。订单本身不会改变。')}</p>
        <NoteField isRequired />
        <Problem text={error} />
        <ConfirmButtons isOff={isBusy || !selection.data?.count} onBack={onClose} />
      </Form>
    </Dialog>
  );
}

export function describeAmounts({ count, lossFen, gainFen, withoutAmount }: DiscrepancyAmounts): string {
  const [all, unknown] = [formatCount(count), formatCount(withoutAmount)];
  return [
    t(`${all} ${count === 1 ? 'discrepancy' : 'discrepancies'}`, `${all} 条差异`),
    lossFen < 0 && t('losses ', '损失 ') + formatAmount(-lossFen),
    gainFen > 0 && t('gains ', '多出 ') + formatAmount(gainFen),
    withoutAmount > 0 && t(`${unknown} of unknown amount`, `${unknown} 条金额未知`),
  ]
    .filter(Boolean)
    .join(' · ');
}
