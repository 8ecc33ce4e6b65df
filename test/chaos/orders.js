/** Their count shares no factor with that of the platforms, so each platform sells each. */
const TOP_UPS = ['phone', 'vip', 'coins', 'phone', 'vip', 'music'];
const CARDS = ['card-bought', 'card-stocked', 'card-either'];
const CARD_PLATFORMS = ['shop', 'jd', 'jd2'];
const CARDS_EVERY = 7;
/** One of each of the three large carriers. */
const PREFIXES = [138, 130, 189];

/** `platform` is the name of the one that sends it. */
export function ordersOf(count, platforms) {
  return Array.from({ length: count }, (_, index) => {
    const outOrderId = String(1e12 + index);
    const round = Math.floor(index / CARDS_EVERY);
    if (index % CARDS_EVERY === 0)
      return {
        platform: pick(CARD_PLATFORMS, round / 3),
        outOrderId,
        product: pick(CARDS, round),
        quantity: 1 + (round % 5),
      };
    const account = String(pick(PREFIXES, round) * 1e8 + index);
    return { platform: pick(platforms, index), outOrderId, product: pick(TOP_UPS, index), account };
  });
}

function pick(choices, turn) {
  return choices[Math.floor(turn) % choices.length];
}
