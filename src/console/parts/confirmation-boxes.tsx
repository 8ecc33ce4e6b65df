// Boxes that only some orders need. A dry run tells which: a parked reason does not, since an operator's hold replaces it.
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { OrderActionReport } from '../../domain/views/orders.js';
import type { ReasonCode } from '../../lib/reasons/english.js';
import type { Action, Versions } from '../core/actions.js';
import { post } from '../core/api.js';
import type { Progress } from '../core/bulk-run.js';
import { t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { Problem } from './display.js';

/** By action, the refusals that a box of its form answers. */
const ANSWERED_BY_BOX: Record<string, ReasonCode[] | undefined> = {
  resolve: ['confirm-elsewhere', 'confirm-no-refund', 'supplier-said', 'import-disagrees'],
  repush: ['confirm-price', 'confirm-loss'],
};

/** None while the outcome of any row is unknown, since going back would hide that. */
export function namesNeedingBox({ name }: Action, progress: Progress | undefined): string[] {
  if (progress?.phase !== 'ended' || progress.unanswered.length > 0) return [];
  return progress.refusals
    .filter(({ refusal }) => ANSWERED_BY_BOX[name]?.includes(refusal.code))
    .map((row) => row.name);
}

/** Without `versions`, a filter picks the orders, and any of them may be in doubt. */
export function NotRefundedBox({ versions }: { versions: Versions | undefined }): JSX.Element {
  // Of all resolutions, this one is tried without a call to the supplier.
  const { names, error } = useRefused('resolve', { as: 'charged' }, versions, ['confirm-no-refund']);
  return (
    <>
      {(!versions || names) && (
        <label>
          <input type="checkbox" name="notRefunded" />
          {t(
            'Include orders in doubt: I have checked that the platform has not refunded them',
            '包括存疑的订单：已核实平台没有退款',
          )}
          {names && <small>{names}</small>}
        </label>
      )}
      <Problem text={error} />
    </>
  );
}

export function ReversalNotRefundedBox({
  action,
  versions,
}: {
  action: string;
  versions: Versions;
}): JSX.Element {
  const { names, error } = useRefused(action, {}, versions, [
    'confirm-reversal-not-refunded',
    'confirm-late-not-refunded',
    'confirm-no-forgotten-remedy',
    'confirm-taken-back',
  ]);
  return (
    <>
      {names && (
        <label>
          <input type="checkbox" name="notRefunded" required />
          {t(
            'The buyer may have had a refund or the top-up already. I have checked with the platform and the supplier that they have not',
            '买家可能已获退款或已到账。已向平台和供应商核实，二者都没有发生',
          )}
        </label>
      )}
      <Problem text={error} />
    </>
  );
}

export function AcceptPriceBox({ versions }: { versions: Versions }): JSX.Element {
  const { names, error } = useRefused('repush', {}, versions, ['confirm-price', 'confirm-loss']);
  return (
    <>
      {names && (
        <fieldset>
          <label>
            <input type="checkbox" name="acceptPrice" />
            {t(
              'Accept the price: charge orders that pay less than half of the listed price, or less than they cost',
              '接受价格：实付不足标价一半或低于成本的订单也照常充值',
            )}
            <small>{names}</small>
          </label>
        </fieldset>
      )}
      <Problem text={error} />
    </>
  );
}

/** The numbers of the orders that a dry run refuses for one of these reasons. */
function useRefused(
  action: string,
  options: object,
  versions: Versions | undefined,
  codes: ReasonCode[],
): { names?: string; error?: string } {
  const [names, setNames] = useState<string>();
  const { error, attempt } = useAttempt();
  useEffect(() => {
    if (!versions) return;
    attempt(async () => {
      const request = { ...options, orderId: Object.keys(versions), versions, note: 'dry run', dryRun: true };
      const { orders } = await post<OrderActionReport>(`orders/${action}`, request);
      const refused = orders.filter(({ refusalCode }) => refusalCode && codes.includes(refusalCode.code));
      if (refused.length > 0) setNames(refused.map(({ outOrderId }) => outOrderId).join(', '));
    });
  }, [versions]);
  return { names, error };
}
