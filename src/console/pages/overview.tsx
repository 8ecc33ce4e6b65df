import type { JSX } from 'preact';
import type { ActivityPoint, ActivityReport, Overview, ParkedGroup } from '../../domain/views/status.js';
import type { Query } from '../core/api.js';
import { partsOf } from '../core/destination.js';
import { formatCount } from '../core/format.js';
import { sentence, t } from '../core/language.js';
import { REFRESH_MS, useLoaded, type Loaded } from '../core/loading.js';
import { link } from '../core/page-address.js';
import { Chart } from '../parts/chart.js';
import { Destinations } from '../parts/destinations.js';
import { Card, Table, WhenLoaded } from '../parts/display.js';
import { RouteFinder, Routes } from '../parts/routes.js';
import { Troubles } from '../parts/troubles.js';

const RANGES = {
  '10m': t('10 min', '10 分钟'),
  '1h': t('1 hour', '1 小时'),
  '24h': t('24 hours', '24 小时'),
  '7d': t('7 days', '7 天'),
};

interface Props {
  query: Query;
  status: Loaded<Overview>;
}

export function OverviewPage({ query: { range = '10m', destination }, status }: Props): JSX.Element {
  const activity = useLoaded<ActivityReport>('activity', { range }, REFRESH_MS);
  const overview = status.data;
  // An outage is told once, above the page.
  const isCurrent = status.error === undefined;
  return (
    <>
      {overview && isCurrent && <Troubles overview={overview} first={destination} onChange={status.reload} />}
      <div class="heading">
        <h1>{t('Overview', '概览')}</h1>
        <nav class="segments">
          {Object.entries(RANGES).map(([name, title]) => (
            <a key={name} href={link('', { range: name })} aria-current={name === range ? 'true' : undefined}>
              {title}
            </a>
          ))}
        </nav>
      </div>
      {isCurrent && (
        <WhenLoaded loaded={activity}>
          {(report) => <Charts {...report} waiting={overview ? ordersWaiting(overview) : 0} />}
        </WhenLoaded>
      )}
      {overview && (
        <>
          <div class="columns">
            <Destinations overview={overview} onChange={status.reload} />
            <NeedsPerson {...overview} />
          </div>
          <div class="columns">
            <Routes {...overview} />
            <RouteFinder />
          </div>
        </>
      )}
    </>
  );
}

/** A success rate counts only what has ended, so in an outage it is this figure that moves. */
function ordersWaiting({ destinations }: Overview): number {
  return destinations
    .filter(({ destination }) => partsOf(destination).kind === 'supplier')
    .reduce((sum, { backlog }) => sum + backlog, 0);
}

function Charts({ points, total, waiting }: ActivityReport & { waiting: number }): JSX.Element {
  const times = points.map(({ at }) => at);
  const figure = (value: number | null, unit: string): JSX.Element => (
    <strong>{value === null ? '–' : formatCount(value) + unit}</strong>
  );
  return (
    <div class="charts">
      <Card title={t('Orders', '订单量')} aside={figure(total.received, '')}>
        <Chart
          times={times}
          max={5}
          series={[
            {
              label: t('Received', '接收'),
              colour: '#4c7bf0',
              isBars: true,
              values: points.map(({ received }) => received),
            },
          ]}
        />
      </Card>
      <Card
        title={t('Success of finished orders', '已完结订单成功率')}
        aside={
          <span>
            {waiting > 0 && (
              <span class="badge warn">
                {t(`${formatCount(waiting)} still waiting`, `另有 ${formatCount(waiting)} 笔在等待`)}
              </span>
            )}{' '}
            {figure(successPercent(total), '%')}
          </span>
        }
      >
        <Chart
          times={times}
          unit="%"
          max={100}
          series={[{ label: t('Succeeded', '成功'), colour: '#12a06a', values: points.map(successPercent) }]}
        />
      </Card>
      <Card title={t('Time to acknowledge, p99', '应答耗时 p99')} aside={figure(total.ackP99Ms, ' ms')}>
        <Chart
          times={times}
          unit=" ms"
          max={10}
          series={[
            { label: 'p50', colour: '#4c7bf0', values: points.map(({ ackP50Ms }) => ackP50Ms) },
            { label: 'p99', colour: '#e08a1e', values: points.map(({ ackP99Ms }) => ackP99Ms) },
          ]}
        />
      </Card>
    </div>
  );
}

/** Rounded down, so that 100% means all. */
function successPercent({ succeeded, failed }: ActivityPoint): number | null {
  return succeeded + failed === 0 ? null : Math.floor((1000 * succeeded) / (succeeded + failed)) / 10;
}

function NeedsPerson({ parked, parkedMessages, openDiscrepancies }: Overview): JSX.Element {
  const rowOf = (
    { count, reasonCode }: ParkedGroup,
    page: string,
    query: Query,
  ): { count: number; reason: string; href: string } => {
    const reason = sentence(reasonCode);
    return { count, reason, href: link(page, { ...query, reason }) };
  };
  const rows = [
    ...parked.map((group) => rowOf(group, 'orders', { parked: 'true' })),
    ...parkedMessages.map((group) =>
      rowOf(group, group.areCalls ? 'calls' : 'messages', { state: 'parked' }),
    ),
    {
      count: openDiscrepancies,
      reason: t('open discrepancies', '未关闭的差异'),
      href: link('discrepancies'),
    },
  ].filter(({ count }) => count > 0);
  return (
    <Card title={t('Waiting for a person', '待人工处理')}>
      <Table
        rows={rows}
        empty={t('Nothing is parked.', '没有挂起的记录。')}
        columns={[
          [t('Reason', '原因'), ({ reason, href }) => <a href={href}>{reason}</a>, 'wide'],
          [t('Count', '数量'), ({ count }) => <span class="badge warn">{formatCount(count)}</span>, 'number'],
        ]}
      />
    </Card>
  );
}
