import { Gauge, Registry } from 'prom-client';
import { limitsOf } from '../../adapters/settings/limits.js';
import { totalOf, type Overview } from '../../domain/views/status.js';
import type { Destinations } from '../../engine/destinations/destinations.js';
import { systemClock, within } from '../../lib/time/clock.js';
import type { ServiceContext } from '../operations/context.js';
import { readOverview } from './overview.js';

/** Below Prometheus's default time-out, so that a silent database does not take the other metrics with it. */
const DATABASE_WITHIN_MS = 5000;

type Sample = [labels: Record<string, string>, value: number | boolean];

/** How things stand now. Made afresh for each scrape, so nothing stale outlives its destination or its database. */
export async function readGauges(
  { store, config }: ServiceContext,
  { destinations, tasks }: { destinations: Destinations; tasks: number },
): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, samples: Sample[]): void => {
    const metric = new Gauge({
      name: `budan_${name}`,
      help,
      labelNames: Object.keys(samples[0]?.[0] ?? { destination: '' }),
      registers: [registry],
    });
    for (const [labels, value] of samples) metric.set(labels, Number(value));
  };

  const limits = [...limitsOf(config)];
  gauge('pool_threads', 'Worker threads', [[{}, config.threads]]);
  gauge('pool_tasks', 'Tasks on the worker threads', [[{}, tasks]]);
  gauge(
    'slots',
    "This process's concurrency",
    limits.map(([destination]) => [{ destination }, destinations.get(destination).gate.slots]),
  );
  gauge(
    'slots_in_use',
    "This process's claims in flight",
    limits.map(([destination]) => [{ destination }, destinations.get(destination).gate.slotsInUse]),
  );
  gauge(
    'breaker_open',
    "Whether this process's circuit breaker is open",
    limits.map(([destination]) => [{ destination }, !destinations.get(destination).gate.areBreakersClosed]),
  );

  const reading = readOverview(store, config).catch(() => undefined);
  const overview = await within<Overview | undefined>(
    systemClock,
    DATABASE_WITHIN_MS,
    reading,
    () => undefined,
  );
  const isUp = overview !== undefined && store.guard.trouble === undefined;
  gauge('database_up', 'Whether this process can take orders into the database', [[{}, isUp]]);
  if (!overview) return registry;

  const each = (
    name: string,
    help: string,
    read: (status: Overview['destinations'][number]) => number | boolean | undefined,
  ): void =>
    gauge(
      name,
      help,
      overview.destinations.flatMap((status): Sample[] => {
        const value = read(status);
        return value === undefined ? [] : [[{ destination: status.destination }, value]];
      }),
    );
  each('backlog', 'Unfinished work that is not parked', ({ backlog }) => backlog);
  each(
    'backlog_age_seconds',
    'Age of the oldest of it',
    ({ oldest }) => Math.max(0, overview.now - (oldest?.receivedAt ?? Infinity)) / 1000,
  );
  each('paused', 'Whether an operator has paused it', ({ pause }) => pause !== null);
  each('balance_yuan', "A supplier's balance when it was last checked", ({ balance }) =>
    balance ? balance.balanceFen / 100 : undefined,
  );
  each('balance_low', 'Whether that is below lowBalanceYuan', ({ balance }) => balance?.low);
  gauge('parked', 'Work that waits for a person', [
    [{ kind: 'order' }, totalOf(overview.parked)],
    [{ kind: 'message' }, totalOf(overview.parkedMessages)],
  ]);
  gauge('discrepancies_open', 'Discrepancies that nobody has closed', [[{}, overview.openDiscrepancies]]);
  gauge('alerts_failing', 'Whether the alert webhook refused the latest post', [
    [{}, overview.alertFailure !== null],
  ]);
  return registry;
}
