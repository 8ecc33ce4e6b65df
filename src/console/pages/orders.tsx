import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OrderView } from '../../domain/views/orders.js';
import { ORDER_ACTIONS } from '../core/actions.js';
import { session, type Query } from '../core/api.js';
import { formatTime } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { link } from '../core/page-address.js';
import { Badge } from '../parts/display.js';
import { ExportButtons } from '../parts/export-buttons.js';
import { ChoiceFilter, TextFilter } from '../parts/form.js';
import { WorkList } from '../parts/work-list.js';

const STATUSES = ['RECEIVED', 'CHARGING', 'CHARGED', 'FAILED', 'CHARGED_NOTIFIED', 'FAILED_NOTIFIED'];

const YES_OR_NO = {
  choices: ['true', 'false'],
  textOf: (choice: string) => (choice === 'true' ? t('Yes', '是') : t('No', '否')),
};

export function OrdersPage({ query }: { query: Query }): JSX.Element {
  const { platforms, suppliers } = session();
  const [typedFilter, setTypedFilter] = useState<Query>({ ...query, before: undefined });
  const filters = (
    <>
      <TextFilter label={t('Order or account', '订单号或账号')} name="search" query={query} />
      <ChoiceFilter
        label={t('Status', '状态')}
        name="status"
        query={query}
        choices={STATUSES}
        textOf={word}
      />
      <ChoiceFilter label={t('Parked', '是否挂起')} name="parked" query={query} {...YES_OR_NO} />
      <ChoiceFilter label={t('Reversed', '是否冲正')} name="reversed" query={query} {...YES_OR_NO} />
      <ChoiceFilter label={word('platform')} name="platform" query={query} choices={platforms} />
      <ChoiceFilter label={word('supplier')} name="supplier" query={query} choices={suppliers} />
    </>
  );
  return (
    <>
      <div class="heading">
        <h1>{t('Orders', '订单')}</h1>
        <ExportButtons name="orders" query={typedFilter} />
      </div>
      <WorkList<OrderView>
        page="orders"
        source={['orders', {}]}
        query={query}
        filters={filters}
        onFilterEdited={setTypedFilter}
        actions={ORDER_ACTIONS}
        filterNames={['search', 'status', 'parked', 'reversed', 'platform', 'supplier']}
        identify={({ orderId, outOrderId }) => ({ id: orderId, name: outOrderId })}
        columns={[
          [
            t('Order', '订单号'),
            ({ orderId, outOrderId }) => <a href={link(`orders/${orderId}`)}>{outOrderId}</a>,
          ],
          [t('Received', '接收时间'), ({ receivedAt }) => formatTime(receivedAt)],
          [word('platform'), ({ platform }) => platform],
          [t('Account', '账号'), ({ account }) => account],
          [
            t('Product', '商品'),
            ({ product, quantity }) => (quantity > 1 ? `${product} × ${quantity}` : product),
          ],
          [word('supplier'), ({ supplier }) => supplier],
          [t('Status', '状态'), (order) => <StatusCell {...order} />, 'wide'],
          [t('Retries', '重试'), ({ retryCount }) => retryCount, 'number'],
        ]}
      />
    </>
  );
}

function StatusCell({ status, parkedReasonCode, failureCode, reversal }: OrderView): JSX.Element {
  const why = parkedReasonCode ?? failureCode;
  return (
    <>
      <Badge name={reversal ? 'reversed' : status} /> {parkedReasonCode !== null && <Badge name="parked" />}
      {why !== null && <small>{sentence(why)}</small>}
    </>
  );
}
