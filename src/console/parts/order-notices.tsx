// What an order's own state does not show.
import type { JSX } from 'preact';
import type { DiscrepancyView } from '../../domain/views/books.js';
import type { OrderView } from '../../domain/views/orders.js';
import type { RouteReport } from '../../domain/views/routes.js';
import type { Overview } from '../../domain/views/status.js';
import { describeDestination, statusAt } from '../core/destination.js';
import { sentence, t } from '../core/language.js';
import { REFRESH_MS, useLoaded } from '../core/loading.js';
import { link } from '../core/page-address.js';

export function OpenDiscrepancies({ orderId }: { orderId: string }): JSX.Element {
  const { data = [] } = useLoaded<DiscrepancyView[]>('discrepancies', { search: orderId }, REFRESH_MS);
  return (
    <>
      {data.map(({ id, messageCode }) => (
        <p key={id} class="banner warn">
          {t('An open discrepancy: ', '有未关闭的差异：') + sentence(messageCode)}{' '}
          <a href={link('discrepancies', { search: orderId })}>{t('Open', '查看')}</a>
        </p>
      ))}
    </>
  );
}

export function PauseNotice({
  order,
  overview,
}: {
  order: OrderView;
  overview: Overview;
}): JSX.Element | null {
  const { pauseOfAll, destinations } = overview;
  if (order.parked || order.inFlight || order.nextAttemptAt === null) return null;
  if (pauseOfAll) return <Paused why={t('Everything is paused', '已全部暂停')} />;

  const status: string = order.status;
  if (status === 'RECEIVED')
    return destinations.some(({ pause, partialPauses }) => pause ?? partialPauses) ? (
      <PausedRoutes {...order} />
    ) : null;

  const next =
    status === 'CHARGING'
      ? statusAt(overview, 'supplier', order.supplier)
      : statusAt(overview, 'platform', order.platform);
  if (!next?.pause) return null;
  const name = describeDestination(next.destination);
  return <Paused why={t(`${name} is paused`, `${name} 已暂停`)} />;
}

/** An order that no supplier has yet is held only if no route is left. */
function PausedRoutes({ product, account }: OrderView): JSX.Element | null {
  const { data } = useLoaded<RouteReport>('route', { product, account }, REFRESH_MS);
  const paused = data?.skipped.filter(({ reasonCode }) => reasonCode.code === 'route-paused') ?? [];
  if (data?.routes.length !== 0 || paused.length === 0) return null;
  return <Paused why={paused.map(({ reasonCode }) => sentence(reasonCode)).join(t('; ', '；'))} />;
}

function Paused({ why }: { why: string }): JSX.Element {
  return (
    <p class="banner warn">
      {t(`${why}, so this order waits. `, `${why}，该订单在等待恢复。`)}
      <a href={link('')}>{t('See the overview', '前往概览')}</a>
    </p>
  );
}
