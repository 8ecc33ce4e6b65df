import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OrderView } from '../../domain/views/orders.js';
import { ORDER_ACTIONS } from '../core/actions.js';
import { mayAct, session, type Query } from '../core/api.js';
import { formatTime } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { objectionsOfStatus, remedyFor, supplierName } from '../core/order-words.js';
import { link } from '../core/page-address.js';
import { ExportButtons } from '../parts/export-buttons.js';
import { ChoiceFilter, TextFilter } from '../parts/form.js';
import { OrderBadges } from '../parts/order-badges.js';
import { OrderImportDialog } from '../parts/order-import.js';
import { MissingNumbers, NumbersFilter, withTidyNumbers } from '../parts/pasted-numbers.js';
import { WorkList } from '../parts/work-list.js';

const STATUSES = ['RECEIVED', 'CHARGING', 'CHARGED', 'FAILED', 'CHARGED_NOTIFIED', 'FAILED_NOTIFIED'];

const YES_OR_NO = {
  choices: ['true', 'false'],
  textOf: (choice: string) => (choice === 'true' ? t('Yes', '是') : t('No', '否')),
};

export function OrdersPage({ query }: { query: Query }): JSX.Element {
  const { platforms, suppliers, products } = session();
  const [isImporting, setImporting] = useState(false);
  const [imports, setImports] = useState(0);
  const endImport = (): void => {
    setImporting(false);
    setImports(imports + 1);
  };
  const [typedFilter, setTypedFilter] = useState<Query>({ ...query, before: undefined });
  const filters = (
    <>
      <TextFilter label={t('Order or account', '订单号或账号')} name="search" query={query} />
      <NumbersFilter query={query} />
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
      <ChoiceFilter label={t('Product', '商品')} name="product" query={query} choices={products} />
    </>
  );
  return (
    <>
      <div class="heading">
        <h1>{t('Orders', '订单')}</h1>
        <div class="buttons">
          {mayAct() && <button onClick={() => setImporting(true)}>{t('Import orders', '导入订单')}</button>}
          <ExportButtons name="orders" query={typedFilter} />
        </div>
      </div>
      {isImporting && <OrderImportDialog onClose={endImport} />}
      <WorkList<OrderView>
        key={imports}
        page="orders"
        source={{ path: 'orders', idName: 'orderId' }}
        tidy={withTidyNumbers}
        notice={query.numbers && <MissingNumbers filter={{ ...query, before: undefined }} />}
        searchHint={
          query.search &&
          t(
            " The box searches for an order number, an account, or budan's order or request id.",
            '可按订单号、充值账号、budan 单号或请求号查询。',
          )
        }
        query={query}
        filters={filters}
        onFilterEdited={setTypedFilter}
        actions={ORDER_ACTIONS}
        filterNames={['search', 'numbers', 'product', 'status', 'parked', 'reversed', 'platform', 'supplier']}
        identify={(order) => ({
          id: order.orderId,
          name: order.outOrderId,
          objections: objectionsOfStatus(order),
        })}
        standingOf={({ status, parkedReason, cancelRequested }) => [status, parkedReason, cancelRequested]}
        columns={[
          [
            t('Order', '订单号'),
            ({ orderId, outOrderId }) => <a href={link(`orders/${orderId}`)}>{outOrderId}</a>,
          ],
          [t('Status', '状态'), (order) => <StatusCell {...order} />, 'wide'],
          [t('Received', '接收时间'), ({ receivedAt }) => formatTime(receivedAt)],
          [word('platform'), ({ platform }) => platform],
          [t('Account', '账号'), ({ account }) => account],
          [
            t('Product', '商品'),
            ({ product, quantity }) => (quantity > 1 ? `${product} × ${quantity}` : product),
          ],
          [word('supplier'), ({ supplier }) => supplierName(supplier)],
          [t('Retries', '重试'), ({ retryCount }) => retryCount, 'number'],
        ]}
      />
    </>
  );
}

function StatusCell(order: OrderView): JSX.Element {
  const why = order.parkedReasonCode ?? order.failureCode;
  const words = describeReversal(order) ?? (why && sentence(why));
  return (
    <>
      <OrderBadges {...order} />
      {words && <small>{words}</small>}
    </>
  );
}

function describeReversal(order: OrderView): string | undefined {
  switch (order.reversal?.remedy) {
    case undefined:
      return undefined;
    case null:
      return t('The buyer has nothing. ', '买家未到账。') + remedyFor(order);
    case 'charged-again':
      return t(
        'Charged again as a new order; open this one for the result.',
        '已新建订单重新充值，结果见详情。',
      );
    case 'refunded':
      return t('The buyer was refunded.', '买家已获退款。');
  }
}
