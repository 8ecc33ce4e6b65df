import type { JSX } from 'preact';
import type { HistoryView } from '../../domain/views/fields.js';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import type { DatabaseTrouble } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { ORDER_ACTIONS, REVERSAL_ACTIONS } from '../core/actions.js';
import { isRecoverable } from '../core/database-trouble.js';
import { formatTime, formatYuan } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { ActionButtons } from '../parts/action-buttons.js';
import type { Target } from '../parts/action-dialog.js';
import { Badge, Card, Facts, toneOf, WhenLoaded } from '../parts/display.js';
import { OrderCards } from '../parts/order-cards.js';
import { ReversalBanner } from '../parts/reversal-banner.js';
import { Timeline } from '../parts/timeline.js';

interface Props {
  id: string;
  trouble: DatabaseTrouble | null | undefined;
}

export function OrderPage({ id, trouble }: Props): JSX.Element {
  const loaded = useLoaded<OrderDetails>(`orders/${id}`, {}, 2000);
  return (
    <WhenLoaded loaded={loaded}>
      {(order) => (
        <>
          <div class="heading">
            <h1>
              {order.outOrderId} <Badge name={order.reversal ? 'reversed' : order.status} />{' '}
              {order.parked && <Badge name="parked" />}
            </h1>
            <ActionButtons
              actions={[...ORDER_ACTIONS, ...REVERSAL_ACTIONS].filter(({ name }) => fits(name, order))}
              target={targetOf(order)}
              onDone={loaded.reload}
            />
          </div>
          {order.reversal ? (
            <ReversalBanner {...order} />
          ) : mayBeForgotten(order, trouble) ? (
            <p class="banner large warn">
              {t(
                'The database may have forgotten a charge or a refund of this order. Do not refund it or top it up by hand before you have asked the suppliers and the platform.',
                '数据库可能丢失了该订单的充值或退款记录。向供应商和平台核实之前，请勿退款或手工补充。',
              )}
            </p>
          ) : (
            <p class={`banner large ${order.parked ? 'warn' : toneOf(order.status)}`}>{verdictOn(order)}</p>
          )}
          <OrderCards order={order} />
          <div class="columns">
            <Timeline
              first={{
                at: order.receivedAt,
                text: t(`Received from ${order.platform}`, `收到 ${order.platform} 的订单`),
              }}
              history={order.history}
              next={nextFor(order)}
            />
            <Details {...order} />
          </div>
        </>
      )}
    </WhenLoaded>
  );
}

function targetOf({ orderId, version, outOrderId, account, product, status }: OrderView): Target {
  const hasResult = !['RECEIVED', 'CHARGING'].includes(status);
  return {
    versions: { [orderId]: version },
    filter: {},
    description: [outOrderId, account, product].join(' · '),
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

function isParkedInDoubt(reason: Reason | null): boolean {
  return reason?.code === 'doubt-restored' || reason?.code === 'doubt-unvouched';
}

/** In a restored copy, `RECEIVED` does not mean that nothing was charged. */
function mayBeForgotten(
  { status, parkedReasonCode, history }: OrderDetails,
  trouble: Props['trouble'],
): boolean {
  if (isParkedInDoubt(parkedReasonCode)) return true;
  if ((status as string) !== 'RECEIVED') return false;
  if (isRecoverable(trouble) && (trouble.kind !== 'unvouched' || parkedReasonCode !== null)) return true;
  const recoveredAt = history.findLastIndex(({ actionCode }) => actionCode?.code === 'recover');
  return recoveredAt > history.findLastIndex((entry) => isResolution(entry, 'not-charged'));
}

function isResolution({ actionCode }: HistoryView, as: string): boolean {
  return actionCode?.code === 'resolve' && actionCode.as === as;
}

/** What a support agent can tell the buyer. */
function verdictOn(order: OrderDetails): string {
  const { status, account, supplier, platform, failureCode, history } = order;
  const operator = history.find(
    (entry) => isResolution(entry, 'charged') || (entry.actionCode?.code === 'import' && !supplier),
  )?.actor;
  const at =
    operator === undefined
      ? (supplier ?? t('an operator', '操作员'))
      : t(`operator ${operator}`, `操作员 ${operator}`);
  const charged = order.deliversCards
    ? t(`Its cards came from ${at}. `, `已从 ${at} 取得卡密。`)
    : t(`${account} was charged, according to ${at}. `, `据 ${at} 确认，${account} 已充值成功。`);
  const cancelled = order.cancelRequested
    ? t(' It is cancelled, unless that request is charged.', '订单已申请取消，该请求失败后即取消。')
    : '';
  const why = failureCode ? sentence(failureCode) : '';
  const failed = t(`Nothing was charged: ${why}. `, `未充值：${why}。`);
  const isReported =
    order.makesGood === null && !history.some(({ actionCode }) => actionCode?.code === 'test-order');
  const told = isReported ? t(`${platform} has been told.`, `已通知 ${platform}。`) : '';
  const notTold = t(`${platform} has yet to take the result.`, `${platform} 尚未接收结果。`);
  return {
    RECEIVED: t(
      'Nothing has been charged yet. No supplier has the order.',
      '尚未充值，订单不在任何供应商处。',
    ),
    CHARGING:
      t(
        `The request went to ${at}, and its result is not known yet. Do not refund it or top it up by hand.`,
        `请求已发给 ${at}，结果尚未确定。请勿退款或手工补充。`,
      ) + cancelled,
    CHARGED: charged + notTold,
    FAILED: failed + notTold,
    CHARGED_NOTIFIED: charged + told,
    FAILED_NOTIFIED: failed + told,
  }[status];
}

function nextFor({ status, parkedReasonCode, inFlight, nextAttemptAt }: OrderView): string | undefined {
  if (isParkedInDoubt(parkedReasonCode))
    return t('Nothing, until a statement settles it or a person resolves it.', '等待按账单对账或人工处理。');
  if (parkedReasonCode?.code === 'reversed')
    return t('Nothing, until a person charges it again or records a refund.', '等待人工重新充值或登记退款。');
  if (parkedReasonCode?.code === 'being-made-good')
    return t('The platform is told once the new order is charged.', '新订单充值成功后通知平台。');
  if (parkedReasonCode !== null)
    return t('Nothing, until a person re-pushes or resolves it.', '等待人工重推或处理。');
  if (inFlight) return t('A call is in flight.', '正在调用中。');
  if (nextAttemptAt === null) return undefined;
  const steps: Record<string, string | undefined> = {
    RECEIVED: t('It is sent to a supplier', '向供应商发起充值'),
    CHARGING: t('The supplier is asked', '向供应商查询'),
  };
  const step = steps[status] ?? t('The platform is told', '通知平台');
  const time = formatTime(nextAttemptAt);
  return nextAttemptAt > Date.now()
    ? t(`${step} at ${time}.`, `将于 ${time} ${step}。`)
    : t(
        `${step} as soon as it can be. It has been due since ${time}; the overview shows pauses and breakers.`,
        `等待${step}（自 ${time} 起）。暂停和熔断情况见概览。`,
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
          [word('supplier'), order.supplier],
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
