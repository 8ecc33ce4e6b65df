import { DEFAULT_THRESHOLDS } from '../../adapters/alerts/alert-settings.js';
import { limitsOf } from '../../adapters/settings/limits.js';
import type { Config } from '../../adapters/settings/schema.js';
import { stateFolderOf } from '../../adapters/settings/witness-folder.js';
import type { Store } from '../../adapters/store/store.js';
import { isLowBalance } from '../../adapters/suppliers/supplier-type.js';
import { heldToken } from '../../domain/credentials/token-chain.js';
import { conditionsInRecent, stillRecent } from '../../domain/alerts/recent-failures.js';
import { tokenStatusOf } from '../../domain/alerts/token-status.js';
import { platformDestination, supplierAt } from '../../domain/orders/destination.js';
import { scopeIn } from '../../domain/routing/route-pause.js';
import type { DestinationStatus, Overview, Pause, TokenStatus } from '../../domain/views/status.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import { worded } from '../../lib/reasons/reason.js';
import { readStock } from '../cards/stock-levels.js';
import { tokenSourcesOf } from '../credentials/token-sources.js';
import { readRouteFigures } from '../orders/route-queries.js';
import { conditionsIn } from './alert-conditions.js';

type Oldest = DestinationStatus['oldest'];

/** How things stand on all nodes, from the database and this machine's witnesses. */
export async function readOverview(store: Store, config: Config): Promise<Overview> {
  const pauses = await store.destinations.pauses();
  const breakers = await store.destinations.breakers();
  const balances = await store.destinations.balances();
  const backlogs = await readBacklogs(store);
  const tokens = await readTokens(store, config);
  const { delivery, recent } = await store.alerts.notes();
  const failure = config.alerts && delivery?.failure;

  const configured = [...limitsOf(config).keys()];
  const names = new Set([
    ...configured,
    ...backlogs.keys(),
    ...[...pauses.keys()].filter((key) => !scopeIn(key)),
  ]);
  names.delete(EVERYTHING);

  const destinations = [...names].map((destination): DestinationStatus => {
    const reports = breakers.filter((breaker) => breaker.destination === destination);
    const [latest] = reports;
    const breakerOpenOn = reports.filter(({ isOpen }) => isOpen).map(({ node }) => node);
    const supplier = supplierAt(destination) ?? '';
    const balance = balances.get(supplier);
    return {
      destination,
      configured: configured.includes(destination),
      pause: pauses.get(destination) ?? pauses.get(EVERYTHING) ?? null,
      partialPauses: partialPausesOf(supplier, pauses),
      breaker: breakerOpenOn.length > 0 ? 'open' : 'closed',
      breakerOpenOn,
      lastTrip: latest ? { cause: latest.cause, at: latest.trippedAt } : null,
      backlog: backlogs.get(destination)?.count ?? 0,
      oldest: backlogs.get(destination)?.oldest ?? null,
      balance: balance
        ? { ...balance, low: isLowBalance(balance.balanceFen, config.suppliers.get(supplier)) }
        : null,
      token: tokens.get(destination),
    };
  });
  const now = await store.now();
  const state = {
    now,
    databaseTrouble: (await store.trouble(stateFolderOf(config))) ?? null,
    pauseOfAll: pauses.get(EVERYTHING) ?? null,
    destinations,
    parked: await store.orderSearch.parkedByReason(),
    parkedMessages: await store.messageSearch.parkedByReason(),
    openDiscrepancies: await store.discrepancies.countOpen(),
    routes: await readRouteFigures({ store, config }, now),
    cardStock: await readStock({ store, config }),
    alertFailure: failure ? { message: failure.message, since: failure.since } : null,
  };
  const thresholds = config.alerts ?? DEFAULT_THRESHOLDS;
  const troubles = [
    ...conditionsIn(state, thresholds),
    ...(recent ? conditionsInRecent(stillRecent(recent, { now, ...thresholds }), thresholds) : []),
  ].map(({ cause, page = '', ...condition }) => ({ ...condition, ...worded('text', cause), page }));
  return { ...state, troubles };
}

function partialPausesOf(name: string, pauses: Map<string, Pause>): DestinationStatus['partialPauses'] {
  const parts = [...pauses].flatMap(([key, pause]) => {
    const { supplier, ...scope } = scopeIn(key) ?? {};
    return supplier === name ? { ...scope, ...pause } : [];
  });
  return parts.length > 0 ? parts : undefined;
}

/** By destination. */
async function readTokens(store: Store, config: Config): Promise<Map<string, TokenStatus>> {
  const [stored, now] = [await store.tokens.all(), await store.now()];
  return new Map(
    [...tokenSourcesOf(config)].map(([platform, source]) => [
      platformDestination(platform),
      tokenStatusOf(platform, heldToken(source, stored.get(platform) ?? [], now), now),
    ]),
  );
}

async function readBacklogs(store: Store): Promise<Map<string, { count: number; oldest?: Oldest }>> {
  const backlogs = new Map<string, { count: number; oldest?: Oldest }>();
  for (const { destination, count, oldestId } of await store.orderRecords.backlogs()) {
    const order = await store.orders.findById(oldestId);
    const oldest = order && {
      platform: order.platform,
      outOrderId: order.outOrderId,
      receivedAt: order.receivedAt,
    };
    backlogs.set(destination, { count, oldest });
  }
  for (const { destination, count, oldestId } of await store.messageRecords.backlogs()) {
    const message = (await store.messageSearch.list({ deliveryIds: [oldestId] }, 1))[0]?.message;
    const oldest = message && { from: message.from, id: message.id, receivedAt: message.terms.sentAt };
    backlogs.set(destination, { count, oldest });
  }
  return backlogs;
}
