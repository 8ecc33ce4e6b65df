import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { RouteFigures } from '../../domain/views/routes.js';
import type { DestinationStatus, Overview, Pause } from '../../domain/views/status.js';
import { formatDuration } from '../../lib/duration.js';
import { formatMoney } from '../../lib/money.js';
import { readOverview } from '../../services/monitoring/overview.js';
import { formatStock } from './cards-text.js';
import { withStore } from './context.js';
import { reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';

const MAX_CAUSE_LENGTH = 80;

export function addCommands(program: Command): void {
  reportingCommand(program, 'status', 'show each supplier, platform and app, and what is parked').action(
    (options: CommonOptions) =>
      withStore(options, async ({ store, config }) => {
        const overview = await readOverview(store, config);
        printReport(options, overview, () => formatOverview(overview, config));
      }),
  );
}

function formatOverview(overview: Overview, config: Config): string {
  const { now, destinations, openDiscrepancies, alertFailure, databaseTrouble } = overview;
  const parked = [...overview.parked, ...overview.parkedMessages];
  const ago = (time: number): string => `${formatDuration(Math.max(0, now - time))} ago`;
  const rows = destinations.map((status) => {
    const { destination, backlog, oldest, balance } = status;
    const waiting = oldest && `${'id' in oldest ? oldest.id : oldest.outOrderId}, ${ago(oldest.receivedAt)}`;
    const money =
      balance && `${formatMoney(balance.balanceFen)}${balance.low ? ' LOW' : ''}, ${ago(balance.checkedAt)}`;
    return [destination, String(backlog), waiting ?? '', money ?? '', describeState(status, ago, now)];
  });
  return [
    ...(databaseTrouble ? [`DATABASE: ${say(databaseTrouble.messageCode, config)}.`] : []),
    formatTable([['DESTINATION', 'BACKLOG', 'OLDEST', 'BALANCE', 'STATE'], ...rows]),
    ...destinations
      .flatMap(({ token }) => token?.warnings ?? [])
      .map(({ messageCode }) => say(messageCode, config)),
    ...(overview.routes.length > 0 ? [formatRoutes(overview.routes)] : []),
    ...(overview.cardStock.length > 0 ? [formatStock(overview.cardStock)] : []),
    parked.length > 0
      ? formatTable([
          ['PARKED', 'REASON'],
          ...parked.map(({ count, reasonCode }) => [String(count), say(reasonCode, config)]),
        ])
      : 'Nothing is parked.',
    ...(openDiscrepancies > 0
      ? [`Open discrepancies: ${openDiscrepancies}. See \`budan discrepancies list\`.`]
      : []),
    ...(alertFailure
      ? [`Alerts are not arriving. The first failed ${ago(alertFailure.since)}: ${alertFailure.message}`]
      : []),
  ].join('\n\n');
}

function describeState(status: DestinationStatus, ago: (time: number) => string, now: number): string {
  const { configured, pause, partialPauses = [], breakerOpenOn, lastTrip, token } = status;
  const troubles = [
    !configured && 'not configured',
    breakerOpenOn.length > 0 && `breaker open on ${breakerOpenOn.join(', ')}`,
    lastTrip && `tripped ${ago(lastTrip.at)} by: ${lastTrip.cause.slice(0, MAX_CAUSE_LENGTH)}`,
    pause && `paused ${describePause(pause, now)}`,
    ...partialPauses.map(
      ({ carrier, province, product, ...pause }) =>
        `${[carrier, province, product].filter(Boolean).join(' ')} paused ${describePause(pause, now)}`,
    ),
  ];
  const state = troubles.filter(Boolean).join('; ') || (token?.warnings.length ? 'see below' : 'ok');
  if (!token?.expiresAt) return state;
  const leftMs = token.expiresAt - now;
  return `${state}; token ${leftMs > 0 ? `expires in ${formatDuration(leftMs)}` : `expired ${ago(token.expiresAt)}`}`;
}

function describePause({ actor, note, until }: Pause, now: number): string {
  return `by ${actor}${until === undefined ? '' : ` for another ${formatDuration(until - now)}`}${note ? `: ${note}` : ''}`;
}

function formatRoutes(routes: RouteFigures[]): string {
  const rows = routes.map(
    ({ product, carrier, supplier, requests, charged, meanDurationMs, meanMarginFen, isResting }) => [
      [product, carrier, supplier].filter(Boolean).join(' '),
      String(requests),
      (requests > 0 ? `${((100 * charged) / requests).toFixed(1)}%` : '') + (isResting ? ' resting' : ''),
      meanDurationMs === null ? '' : formatDuration(meanDurationMs),
      meanMarginFen === null ? '' : formatMoney(meanMarginFen),
    ],
  );
  return formatTable([['ROUTE, LAST 24H', 'REQUESTS', 'SUCCESS', 'TIME', 'MARGIN EACH'], ...rows]);
}
