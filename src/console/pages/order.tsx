import type { JSX } from 'preact';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import type { Overview } from '../../domain/views/status.js';
import { ORDER_ACTIONS, REVERSAL_ACTIONS } from '../core/actions.js';
import { formatYuan } from '../core/format.js';
import { t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { mayBeForgotten, nextFor, verdictOn } from '../core/order-verdict.js';
import { supplierName } from '../core/order-words.js';
import { ActionButtons } from '../parts/action-buttons.js';
import type { Target } from '../parts/action-dialog.js';
import { Card, Facts, toneOf, WhenLoaded } from '../parts/display.js';
import { OrderBadges } from '../parts/order-badges.js';
import { OrderCards } from '../parts/order-cards.js';
import { OpenDiscrepancies, PauseNotice } from '../parts/order-notices.js';
import { ReversalBanner } from '../parts/reversal-banner.js';
import { Timeline } from '../parts/timeline.js';

interface Props {
  id: string;
  overview: Overview | undefined;
}

export function OrderPage({ id, overview }: Props): JSX.Element {
  const loaded = useLoaded<OrderDetails>(`orders/${id}`, {}, 2000);
  return (
    <WhenLoaded loaded={loaded}>
      {(order) => (
        <>
          <div class="heading">
            <h1>
              {order.outOrderId} <OrderBadges {...order} />
            </h1>
            <ActionButtons
              actions={[...ORDER_ACTIONS, ...REVERSAL_ACTIONS].filter(({ name }) => fits(name, order))}
              target={targetOf(order)}
              onDone={loaded.reload}
            />
          </div>
          {order.reversal ? (
            <ReversalBanner {...order} />
          ) : mayBeForgotten(order, overview?.databaseTrouble) ? (
            <p class="banner large warn">
              {t(
                'The database may have forgotten a charge or a refund of this order. Do not refund it or top it up by hand before you have asked the suppliers and the platform.',
                '数据库可能丢失了该订单的充值或退款记录。向供应商和平台核实之前，请勿退款或手工补单。',
              )}
            </p>
          ) : (
            <p class={`banner large ${order.parked || order.lacksCards ? 'warn' : toneOf(order.status)}`}>
              {verdictOn(order)}
            </p>
          )}
          <OpenDiscrepancies orderId={order.orderId} />
          {overview && <PauseNotice order={order} overview={overview} />}
          <OrderCards order={order} onGiven={loaded.reload} />
          <div class="columns">
            <Timeline
              first={{
                at: order.receivedAt,
                text: t(`Received from ${order.platform}`, `收到 ${order.platform} 的订单`),
              }}
              history={order.history}
              next={nextFor(order)}
              deliversCards={order.deliversCards}
              isUndone={order.reversal !== null}
            />
            <Details {...order} />
          </div>
        </>
      )}
    </WhenLoaded>
  );
}

function targetOf({
  orderId,
  version,
  outOrderId,
  account,
  product,
  status,
  deliversCards,
}: OrderView): Target {
  const hasResult = !['RECEIVED', 'CHARGING'].includes(status);
  return {
    rows: [{ id: orderId, version, name: outOrderId }],
    deliversCards,
    filter: {},
    description: [outOrderId, account, product].filter(Boolean).join(' · '),
    resolutions: hasResult ? ['notified'] : ['charged', 'not-charged', 'failed'],
  };
}

function fits(action: string, order: OrderDetails): boolean {
  const { parked, reversal, replacement } = order;
  const status: string = order.status;
  const needsRemedy = reversal !== null && reversal.remedy !== 'refunded';
  // A reversed order whose platform has not heard waits for its remedy, and for nothing else.
  const isWorkedOn = order.version > 0 && !(needsRemedy && status === 'CHARGED' && !replacement);
  return (
    {
      resolve: isWorkedOn && parked,
      park: isWorkedOn && !parked,
      cancel: status === 'RECEIVED' || (status === 'CHARGING' && !parked && !order.cancelRequested),
      reverse: status.startsWith('CHARGED') && !reversal,
      unreverse: reversal?.remedy === null && !reversal.confirmed,
      'charge-again': needsRemedy && !replacement && !order.deliversCards,
      refund: needsRemedy && (replacement?.status.startsWith('FAILED') ?? true),
    }[action] ?? isWorkedOn
  );
}

function Details(order: OrderView): JSX.Element {
  return (
    <Card title={t('Details', '详情')}>
      <Facts
        facts={[
          [t('Account', '账号'), order.account],
          [t('Product', '商品'), order.quantity > 0 ? `${order.product} × ${order.quantity}` : null],
          [word('platform'), order.platform],
          [word('supplier'), supplierName(order.supplier)],
          [t("Supplier's order", '供应商单号'), order.supplierOrderId],
          [t('Request', '请求号'), order.requestId],
          [t('Price', '售价'), formatYuan(order.priceFen)],
          [t('Cost', '成本'), formatYuan(order.costFen)],
          [t('Cost is from', '成本来源'), order.isCostStated ? word('statement') : null],
          [t('Retries', '重试次数'), String(order.retryCount)],
          [t("budan's id", 'budan 单号'), order.orderId],
          [t('Makes good', '补充的订单'), order.makesGood],
          [t('Trace', '链路编号'), order.traceId],
        ]}
      />
    </Card>
  );
}
