import type { Command } from 'commander';
import { formatYuan } from '../input/money.js';
import { readOverview, type DestinationStatus, type Overview } from '../operations/overview.js';
import { formatDuration } from '../time/duration.js';
import { reportingCommand, withStore, type CommonOptions } from './context.js';
import { formatTable, printReport } from './output.js';

const MAX_CAUSE_LENGTH = 80;

export function addStatusCommand(program: Command): void {
  reportingCommand(program, 'status', 'show each supplier, platform and app, and what is parked').action(
    (options: CommonOptions) =>
      withStore(options, async ({ store, config }) => {
        const overview = await readOverview(store, config);
        printReport(options, overview, () => formatOverview(overview));
      }),
  );
}

function formatOverview({
  now,
  destinations,
  openDiscrepancies,
  alertFailure,
  databaseTrouble,
  ...overview
}: Overview): string {
  const parked = [...overview.parked, ...overview.parkedMessages];
  const ago = (time: number): string => `${formatDuration(Math.max(0, now - time))} ago`;
  const rows = destinations.map(({ destination, backlog, oldest, balance, ...state }) => [
    destination,
    String(backlog),
    oldest ? `${'id' in oldest ? oldest.id : oldest.outOrderId}, ${ago(oldest.receivedAt)}` : '',
    balance
      ? `¥${formatYuan(balance.balanceFen)}${balance.low ? ' LOW' : ''}, ${ago(balance.checkedAt)}`
      : '',
    describeState(state, ago),
  ]);
  return [
    ...(databaseTrouble ? [`DATABASE: ${databaseTrouble.message}.`] : []),
    formatTable([['DESTINATION', 'BACKLOG', 'OLDEST', 'BALANCE', 'STATE'], ...rows]),
    parked.length > 0
      ? formatTable([['PARKED', 'REASON'], ...parked.map(({ count, reason }) => [String(count), reason])])
      : 'Nothing is parked.',
    ...(openDiscrepancies > 0
      ? [`Open discrepancies: ${openDiscrepancies}. See \`budan discrepancies list\`.`]
      : []),
    ...(alertFailure
      ? [`Alerts are not arriving. The first failed ${ago(alertFailure.since)}: ${alertFailure.message}`]
      : []),
  ].join('\n\n');
}

function describeState(
  {
    configured,
    pause,
    breakerOpenOn,
    lastTrip,
  }: Pick<DestinationStatus, 'configured' | 'pause' | 'breakerOpenOn' | 'lastTrip'>,
  ago: (time: number) => string,
): string {
  const troubles = [
    !configured && 'not configured',
    breakerOpenOn.length > 0 && `breaker open on ${breakerOpenOn.join(', ')}`,
    lastTrip && `tripped ${ago(lastTrip.at)} by: ${lastTrip.cause.slice(0, MAX_CAUSE_LENGTH)}`,
    pause && `paused by ${pause.actor}${pause.note ? `: ${pause.note}` : ''}`,
  ];
  return troubles.filter(Boolean).join('; ') || 'ok';
}
