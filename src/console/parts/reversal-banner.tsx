import type { JSX } from 'preact';
import type { OrderDetails } from '../../domain/views/orders.js';
import { t, word } from '../core/language.js';
import { link } from '../core/page-address.js';

/** What a support agent can tell the buyer of an order whose charge was taken back. */
export function ReversalBanner({ account, supplier, reversal, replacement }: OrderDetails): JSX.Element {
  const by = supplier ?? t('The supplier', '供应商');
  if (reversal?.remedy === 'refunded')
    return (
      <p class="banner large plain">
        {t(`${by} took the charge back, and the buyer was refunded.`, `${by} 已冲正，买家已获退款。`)}
      </p>
    );
  if (!replacement)
    return (
      <p class="banner large bad">
        {t(
          `${by} took the charge back, so ${account} has nothing. Charge it again, or refund the buyer and record that.`,
          `${by} 已冲正，${account} 未到账。请重新充值，或给买家退款后登记。`,
        )}
      </p>
    );
  const state = replacement.reversal ? 'reversed' : replacement.parked ? 'parked' : replacement.status;
  const isMadeGood = (state as string) === 'CHARGED_NOTIFIED';
  return (
    <p class={`banner large ${isMadeGood ? 'good' : 'warn'}`}>
      {t(`${by} took the charge back. It was charged again as `, `${by} 已冲正，已重新充值：`)}
      <a href={link(`orders/${replacement.orderId}`)}>{replacement.outOrderId}</a>: {word(state)}
    </p>
  );
}
