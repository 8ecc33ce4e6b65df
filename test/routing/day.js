// A simulated day of orders, to measure how well each routing mode chooses. It runs the real rules, and no network or database.
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { RouteLearning } from '#src/domain/routing/route-learning.js';
import { planRoutes } from '#src/domain/routing/routing.js';

const HOUR_MS = 3_600_000;
const BREAKER = { failures: 10, pauseMs: 30_000 };
/** The default `check` policy: a result is learnt only at one of these queries. */
const QUERY = { firstMs: 5000, multiplier: 2, longestMs: 300_000 };
const CARRIER_SHARES = { mobile: 0.6, unicom: 0.2, telecom: 0.2 };
const USUAL_SUCCESS = [0.8, 0.99];
const SPELLS_PER_SUPPLIER = 3;
const OUTAGE = { carrier: 'mobile', from: 14 * HOUR_MS, until: 15 * HOUR_MS };
const WINDOW = 100;

/** Five suppliers, each with a cost, a speed and a success rate for each carrier, and with bad spells of one to four hours. */
function market(random) {
  const between = (least, most) => least + random() * (most - least);
  const carriers = Object.keys(CARRIER_SHARES);
  return ['a', 'b', 'c', 'd', 'e'].map((supplier) => ({
    supplier,
    code: 'phone',
    costFen: Math.round(between(4850, 4950)),
    durationMs: between(3000, 30_000),
    usual: Object.fromEntries(carriers.map((carrier) => [carrier, between(...USUAL_SUCCESS)])),
    spells: Array.from({ length: SPELLS_PER_SUPPLIER }, () => {
      const from = between(0, 24) * HOUR_MS;
      const carrier = carriers[Math.floor(between(0, carriers.length))];
      return { carrier, from, until: from + between(1, 4) * HOUR_MS, success: between(0, 0.7) };
    }),
  }));
}

function successOf({ usual, spells }, carrier, now) {
  const spell = spells.findLast((each) => each.carrier === carrier && each.from <= now && now < each.until);
  return spell ? spell.success : usual[carrier];
}

/** Only first tries are made. At 14:00 the channel that is getting most of one carrier's orders begins to fail them all. */
export function simulateDay(routing, seed, orders = 50_000) {
  const generator = xoroshiro128plus(seed * 7919 + 1);
  const random = () => uniformFloat64(generator);
  const suppliers = market(random);
  const learning = new RouteLearning();
  const sums = { charged: 0, costFen: 0, perfect: 0 };
  const latest = [];
  let [pending, failing, sentUntilLeft, hasLeft] = [[], undefined, 0, false];

  for (let index = 0; index < orders; index++) {
    const now = (index * 24 * HOUR_MS) / orders;
    for (const { at, sighting } of pending) if (at <= now) learning.note(sighting, at);
    pending = pending.filter(({ at }) => at > now);

    let draw = random();
    const carrier =
      Object.keys(CARRIER_SHARES).find((name) => (draw -= CARRIER_SHARES[name]) < 0) ?? 'mobile';
    const question = { product: 'phone', routing, placement: { carrier }, draw: random() };
    const [route] = planRoutes(
      suppliers,
      question,
      { now, pauses: [], scores: learning.scores },
      BREAKER,
    ).routes;
    const supplier = suppliers.find((each) => each.supplier === route.supplier);

    if (carrier === OUTAGE.carrier) {
      if (!failing && now >= OUTAGE.from) {
        failing = commonest(latest.slice(-WINDOW));
        failing.spells.push({ ...OUTAGE, success: 0 });
        latest.length = 0;
      }
      latest.push(supplier);
      // It has been left once twenty orders in a row have gone elsewhere.
      hasLeft ||= failing && latest.length >= 20 && !latest.slice(-20).includes(failing);
      if (supplier === failing && !hasLeft && now < OUTAGE.until) sentUntilLeft++;
    }

    const isCharged = random() < successOf(supplier, carrier, now);
    sums.perfect += Math.max(...suppliers.map((each) => successOf(each, carrier, now)));
    sums.charged += Number(isCharged);
    sums.costFen += isCharged ? supplier.costFen : 0;
    const takesMs = supplier.durationMs * (0.5 + random());
    const about = { supplier: supplier.supplier, product: 'phone', carrier, requestId: String(index) };
    for (let [ageMs, delayMs] = [0, QUERY.firstMs]; ageMs < takesMs;) {
      ageMs += delayMs;
      delayMs = Math.min(delayMs * QUERY.multiplier, QUERY.longestMs);
      const state = ageMs < takesMs ? 'pending' : isCharged ? 'charged' : 'declined';
      pending.push({ at: now + ageMs, sighting: { ...about, state, ageMs } });
    }
  }
  return {
    successPercent: (100 * sums.charged) / orders,
    perfectPercent: (100 * sums.perfect) / orders,
    costFen: sums.costFen / sums.charged,
    sentUntilLeft,
  };
}

function commonest(values) {
  const count = (value) => values.filter((other) => other === value).length;
  return [...new Set(values)].sort((a, b) => count(b) - count(a))[0];
}
