import type { Config } from '../config/schema.js';
import { EVERYTHING } from '../retry/destinations.js';
import type { Pause } from '../store/destination-store.js';
import type { ParkedGroup, WaitingOrder } from '../store/order-tallies.js';
import type { Store } from '../store/store.js';
import { isLowBalance } from '../suppliers/supplier.js';
import { platformDestination, supplierAt, supplierDestination } from './destination.js';

export interface DestinationStatus {
  destination: string;
  configured: boolean;
  pause: Pause | null;
  breaker: 'open' | 'closed';
  /** Each process has a breaker of its own. */
  breakerOpenOn: string[];
  /** What opened a breaker that is open, or that closed in the last ten minutes. */
  lastTrip: { cause: string; at: number } | null;
  /** Unfinished orders that are not parked. */
  backlog: number;
  oldest: WaitingOrder | null;
  balance: { balanceFen: number; checkedAt: number; low: boolean } | null;
}

export interface Overview {
  now: number;
  destinations: DestinationStatus[];
  parked: ParkedGroup[];
  openDiscrepancies: number;
}

/** How things stand on all nodes, from the database alone. */
export async function readOverview(store: Store, config: Config): Promise<Overview> {
  const pauses = await store.destinations.pauses();
  const breakers = await store.destinations.breakers();
  const balances = await store.destinations.balances();
  const backlogs = await store.orderTallies.backlogs();

  const configured = [
    ...[...config.suppliers.keys()].map(supplierDestination),
    ...[...config.platforms.keys()].map(platformDestination),
  ];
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
    destinations,
    parked: await store.orderTallies.parkedByReason(),
    openDiscrepancies: await store.discrepancies.countOpen(),
  };
}
