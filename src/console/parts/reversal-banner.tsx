import type { JSX } from 'preact';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import { t } from '../core/language.js';
import { remedyFor, supplierName } from '../core/order-words.js';
import { link } from '../core/page-address.js';
import type { Tone } from './display.js';

/** What a support agent can tell the buyer of an order whose charge was taken back. */
export function ReversalBanner(order: OrderDetails): JSX.Element {
  const { account, supplier, reversal, replacement, deliversCards } = order;
  const by = supplierName(supplier) ?? t('The supplier', '供应商');
  if (reversal?.remedy === 'refunded')
    return (
      <p class="banner large plain">
        {t(`${by} took the charge back, and the buyer was refunded.`, `${by} 已冲正，买家已获退款。`)}
      </p>
    );
  if (!replacement)
    return (
      <p class="banner large bad">
        {deliversCards
          ? t(`${by} took the cards back, so the buyer has nothing. `, `${by} 已冲正，买家没有可用的卡密。`)
          : t(`${by} took the charge back, so ${account} has nothing. `, `${by} 已冲正，${account} 未到账。`)}
        {remedyFor(order)}
      </p>
    );
  const [tone, outcome] = outcomeOf(replacement);
  return (
    <p class={`banner large ${tone}`}>
      {t(`${by} took the charge back. It was charged again as `, `${by} 已冲正，重新充值的订单为 `)}
      <a href={link(`orders/${replacement.orderId}`)}>{replacement.outOrderId}</a>
      {t('. ', '。') + outcome}
    </p>
  );
}

function outcomeOf({ status, reversal, parked }: OrderView): [Tone, string] {
  if (reversal)
    return [
      'bad',
      t('That was taken back too; open it for the next step.', '该订单也被冲正，请打开查看下一步。'),
    ];
  if (status.startsWith('CHARGED')) return ['good', t('That succeeded.', '该订单已到账。')];
  if (status.startsWith('FAILED'))
    return [
      'bad',
      t(
        'That failed, so the buyer has nothing. Refund the buyer and record that.',
        '该订单失败，买家未到账。请给买家退款后登记。',
      ),
    ];
  return [
    'warn',
    parked
      ? t('That is parked; open it for the next step.', '该订单已挂起，请打开查看下一步。')
      : t('That has no result yet. Do not refund it.', '该订单尚无结果，请勿退款。'),
  ];
}
