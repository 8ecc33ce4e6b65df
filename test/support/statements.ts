import { dayBefore, dayOf } from '#src/lib/time/zoned-time.js';
import { api, QUICK_TO_PARK } from './admin.ts';
import { times } from './waiting.ts';
import { merged, orderNumber, World } from './world.ts';

/** A zone in which it is far from midnight, so that a test has one day. */
export const timezone = Math.abs(new Date().getUTCHours() - 12) < 8 ? 'UTC' : 'Pacific/Auckland';
export const TODAY = dayOf(Date.now(), timezone);
export const YESTERDAY = dayBefore(TODAY);

export const startOn = async (newDatabase, settings = {}) =>
  World.start({ ...merged(QUICK_TO_PARK, settings), timezone, database: await newDatabase() });

/** Resolves to the ids of the requests, which juhe charges at 49.50 each. */
export async function charge(world, count) {
  await Promise.all(times(count, (index) => world.place(orderNumber(index, 'phone'))));
  await world.expectCleanLedger();
  return [...world.suppliers.juhe.bookings.keys()];
}

export const fileOf = (...rows) => ['商户订单号,金额,状态', ...rows].join('\n');

export async function upload(world, text, query = {}) {
  const party = query.platform ? {} : { supplier: 'juhe' };
  return (await api(world, `statements?${new URLSearchParams({ ...party, date: TODAY, ...query })}`, text))
    .body;
}

export const openDiscrepancies = async (world) => (await api(world, 'discrepancies')).body;
export const openKinds = async (world) => (await openDiscrepancies(world)).map(({ kind }) => kind).sort();
