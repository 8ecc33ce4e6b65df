import type { Config } from '../config/schema.js';
import { stateFolderOf } from '../config/state-folder.js';
import { supplierAt } from '../orders/destination.js';
import { EVERYTHING } from '../retry/destinations.js';
import type { Pause } from '../store/destination-store.js';
import type { DatabaseTrouble } from '../store/guard/database-trouble.js';
import type { ParkedGroup } from '../store/record-reader.js';
import type { Store } from '../store/store.js';
import { isLowBalance } from '../suppliers/supplier.js';
import { limitsOf } from './limits.js';

export type Oldest =
  | { platform: string; outOrderId: string; receivedAt: number }
  | { from: string; id: string; receivedAt: number };

export interface DestinationStatus {
  destination: string;
  configured: boolean;
  pause: Pause | null;
  breaker: 'open' | 'closed';
  /** Each process has a breaker of its own. */
  breakerOpenOn: string[];
  /** What opened a breaker that is open, or that closed in the last ten minutes. */
  lastTrip: { cause: string; at: number } | null;
  /** Unfinished orders or messages that are not parked. */
  backlog: number;
  oldest: Oldest | null;
  balance: { balanceFen: number; checkedAt: number; low: boolean } | null;
}

export interface Overview {
  now: number;
  databaseTrouble: DatabaseTrouble | null;
  pauseOfAll: Pause | null;
  destinations: DestinationStatus[];
  /** Orders. */
  parked: ParkedGroup[];
  parkedMessages: (ParkedGroup & { areCalls: boolean })[];
  openDiscrepancies: number;
  /** Why the alert webhook did not take the latest post, and since when it has taken none. */
  alertFailure: { message: string; since: number } | null;
}

/** How things stand on all nodes, from the database and this machine's witnesses. */
export async function readOverview(store: Store, config: Config): Promise<Overview> {
  const pauses = await store.destinations.pauses();
  const breakers = await store.destinations.breakers();
  const balances = await store.destinations.balances();
  const backlogs = await readBacklogs(store);
  const failure = config.alerts && (await store.alerts.lastDelivery())?.failure;

  const configured = [...limitsOf(config).keys()];
  const names = new Set([...configured, ...backlogs.keys(), ...pauses.keys()]);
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
      breaker: breakerOpenOn.length > 0 ? 'open' : 'closed',
      breakerOpenOn,
      lastTrip: latest ? { cause: latest.cause, at: latest.trippedAt } : null,
      backlog: backlogs.get(destination)?.count ?? 0,
      oldest: backlogs.get(destination)?.oldest ?? null,
      balance: balance
        ? { ...balance, low: isLowBalance(balance.balanceFen, config.suppliers.get(supplier)) }
        : null,
    };
  });
  return {
    now: await store.now(),
    databaseTrouble: (await store.trouble(stateFolderOf(config))) ?? null,
    pauseOfAll: pauses.get(EVERYTHING) ?? null,
    destinations,
    parked: await store.orderRecords.parkedByReason(),
    parkedMessages: await store.messageSearch.parkedByReason(),
    openDiscrepancies: await store.discrepancies.countOpen(),
    alertFailure: failure ? { message: failure.message, since: failure.since } : null,
  };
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
