// A month of orders, with what its suppliers and platforms list, and the differences that were planted in that.
import { daysBetween, spanOfDays } from '#src/lib/time/zoned-time.js';
import { Sandbox } from '#src/sandbox/sandbox.js';
import { play, storeOrders } from '../support/played-orders.js';

const ZONE = 'Asia/Shanghai';
/** The second never reports a cost. */
export const SUPPLIERS = ['alpha', 'beta', 'gamma'];
export const PLATFORMS = ['pdd', 'shop'];
/** A prime, so that each plant falls on every supplier, platform and time of day. */
const PLANT_EVERY = 97;

const DELIVERED = { status: 'delivered' };

/** Each changes the entries of one order, and gives the kind and the amount of the difference that it makes. */
const PLANTS = {
  'a charge with no request': ({ charges, charge, serial }) => {
    charges.push({ ...charge, reference: `STRANGER${serial}` });
    return ['missing-locally', charges.at(-1), -charge.fen];
  },
  'a request that is not listed': ({ charges, charge, reportedFen }) => {
    charges.pop();
    return ['missing-in-statement', charge, reportedFen];
  },
  'a charge that is listed as failed': ({ charge, reportedFen }) => {
    charge.type = 'failed';
    return ['status-mismatch', charge, reportedFen];
  },
  'a charge that is taken back': ({ charges, charge, reportedFen, laterDay }) => {
    charges.push({ ...charge, type: 'refund', day: laterDay });
    return ['status-mismatch', charge, reportedFen];
  },
  'a dearer charge': ({ charge, reportedFen, serial }) => {
    charge.fen += reportedFen === null ? 1000 : 1 + (serial % 50);
    return ['amount-mismatch', charge, (reportedFen ?? 0) - charge.fen];
  },
  'a second charge': ({ charges, charge, laterDay }) => {
    charges.push({ ...charge, day: laterDay });
    return ['charged-twice', charge, -charge.fen];
  },
  'rerouted: a charge of the request that was declined': ({ charges: [declined] }) => {
    declined.type = 'charged';
    return ['charged-twice', declined, -declined.fen];
  },
  'failed: a charge all the same': ({ charge }) => {
    charge.type = 'charged';
    return ['status-mismatch', charge, -charge.fen];
  },
  'a payment with no order': ({ payments, payment, serial }) => {
    payments.push({ ...payment, reference: `260301-9${serial}` });
    return ['missing-locally', payments.at(-1), payment.fen];
  },
  'no payment': ({ payments, payment, priceFen }) => {
    payments.length = 0;
    return ['not-paid', payment, -priceFen];
  },
  'failed: no refund': ({ payments, payment, priceFen }) => {
    payments.pop();
    return ['paid-but-failed', payment, priceFen];
  },
  'a refund after the charge': ({ payments, payment, priceFen, laterDay, serial }) => {
    const fen = serial % 3 ? priceFen : 40;
    payments.push({ ...payment, type: 'refund', fen, day: laterDay });
    return ['refunded-after-charge', payment, -fen];
  },
  'a payment that is a fen short': ({ payment }) => {
    payment.fen--;
    return ['amount-mismatch', payment, -1];
  },
};
const PLANT_NAMES = Object.keys(PLANTS);

export function settingsOf(database) {
  const http = { type: 'http', baseUrl: 'http://127.0.0.1:9', token: 'never-called' };
  const { pdd, shop } = new Sandbox().platforms;
  const product = (first) => ({ priceYuan: 49.8, suppliers: [SUPPLIERS[first], SUPPLIERS[(first + 1) % 3]] });
  const bill = {
    columns: { outOrderId: '销售单', amountYuan: '实收' },
    types: { income: '销售', refund: '退货' },
  };
  return {
    ...{ database, timezone: ZONE },
    platforms: {
      pdd: { ...pdd.settings, gatewayUrl: http.baseUrl },
      shop: { ...shop.settings, callbackUrl: http.baseUrl, statement: bill },
    },
    suppliers: { alpha: http, beta: http, gamma: { ...http, statement: { negativeCharges: true } } },
    products: { p0: product(0), p1: product(1), p2: product(2) },
  };
}

/** Stores the orders. An entry is one row of some file: `{ party, day, reference, type, fen }`. */
export async function generateMonth(configFile, count, dayCount) {
  const days = daysBetween('2026-03-01', '2026-03-31', dayCount);
  const { from, until } = spanOfDays(days[0], days.at(-1), ZONE);
  const month = { days, entries: [], planted: [] };
  await storeOrders(configFile, count, (rules, serial) => {
    const at = Math.round(from + ((until - from) * (serial - 1)) / (count - 1));
    const plant = serial % PLANT_EVERY ? '' : PLANT_NAMES[(serial / PLANT_EVERY) % PLANT_NAMES.length];
    const story = storyOf(serial, plant);
    const changes = play(rules, story, at);
    const place = Math.floor((at - from) / 86_400_000);
    const [day, laterDay = day] = days.slice(place);
    const entries = entriesOf(story, changes, { serial, day, laterDay });
    if (plant) {
      const [kind, { party, reference }, amountFen] = PLANTS[plant](entries);
      month.planted.push({ kind, party, reference, amountFen });
    }
    month.entries.push(...entries.charges, ...entries.payments, ...entries.fees);
    return changes;
  });
  return month;
}

function storyOf(serial, plant) {
  const isFailed = plant ? plant.startsWith('failed') : serial % 41 === 0;
  const isRerouted = plant ? plant.startsWith('rerouted') : serial % 29 === 0;
  const supplier = SUPPLIERS[(serial + Number(isRerouted)) % 3];
  const costFen = 4900 + (serial % 61);
  const reportedFen = supplier === 'beta' ? null : costFen;
  const result = isFailed
    ? { status: 'declined', reason: 'final' }
    : { status: 'charged', costFen: reportedFen ?? undefined };
  const platform = PLATFORMS[serial % 2];
  return {
    ...{ isFailed, costFen, reportedFen },
    incoming: {
      ...{ platform, productCode: `p${serial % 3}`, account: String(13_800_000_000 + serial) },
      outOrderId: platform === 'pdd' ? `260301-${String(serial).padStart(15, '0')}` : `S${serial}`,
      paidFen: 4980 + (serial % 7),
    },
    answers: [...(isRerouted ? [{ status: 'declined', reason: 'try-another' }] : []), result, DELIVERED],
  };
}

/** As they are when all is right: some come a day late, and a coupon pays a part of some orders. */
function entriesOf({ incoming, isFailed, costFen, reportedFen }, changes, { serial, day, laterDay }) {
  const requests = changes.slice(0, -2).map(({ subject }) => subject.progress.request);
  const charges = requests.map(({ supplier, id }, place) => ({
    ...{ party: supplier, reference: id, fen: costFen, day: serial % 53 ? day : laterDay },
    type: isFailed || place < requests.length - 1 ? 'failed' : 'charged',
  }));

  const priceFen = incoming.paidFen;
  const entry = {
    party: incoming.platform,
    reference: incoming.outOrderId,
    day: serial % 47 ? day : laterDay,
  };
  const couponFen = entry.party === 'pdd' && serial % 20 === 0 ? 200 : 0;
  const payment = { ...entry, type: 'income', fen: priceFen - couponFen };
  const payments = [payment];
  if (couponFen) payments.push({ ...entry, type: 'coupon', fen: couponFen });
  if (isFailed) payments.push({ ...entry, type: 'refund', fen: priceFen, day: laterDay });
  const fees = isFailed ? [] : [{ ...entry, type: 'fee', fen: 30 }];
  return {
    serial,
    laterDay,
    priceFen,
    reportedFen,
    charges,
    charge: charges.at(-1),
    payments,
    payment,
    fees,
  };
}
