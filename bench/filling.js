import { parseConfig } from '../dist/src/app/config/load.js';
import { play, rulesOf, storeOrders } from '../test/support/played-orders.js';
import { budanSettings, someOrder } from './world.js';

const AGE_MS = 3_600_000;

/** The answers that each order has had. Of the stuck, half have a request open and half have not started. */
const STORIES = {
  finished: () => ({
    productCode: 'vip',
    answers: [
      { status: 'charged', supplierOrderId: 'S2026030100001', costFen: 4950 },
      { status: 'delivered' },
    ],
  }),
  stuck: (serial) => ({ productCode: 'stuck', answers: serial % 2 ? [{ status: 'unknown' }] : [] }),
  parked: () => ({
    productCode: 'stuck',
    answers: [{ status: 'unknown' }],
    parkedReason: { code: 'checks-spent', supplier: 'dead' },
  }),
};

/** Stores orders of an hour ago. Resolves to a sample. */
export function fill(configFile, story, count) {
  const startedAt = Date.now() - AGE_MS - count / 10;
  return storeOrders(configFile, count, (rules, serial) =>
    play(rules, storyOf(story, serial), Math.floor(startedAt + serial / 10)),
  );
}

/** What the three commits of an order that goes well write. */
export function sampleChanges() {
  const config = parseConfig(JSON.stringify(budanSettings('http://127.0.0.1', 1)), '/', {});
  return play(rulesOf(config), storyOf('finished', 0), Date.now());
}

function storyOf(name, serial) {
  const { productCode, ...story } = STORIES[name](serial);
  return { ...story, incoming: { ...someOrder(`F${serial}`), productCode, platform: 'shop' } };
}
