import type { ChargeRequest } from '#src/domain/orders/supplier.js';
import type { PauseScope } from '#src/domain/routing/route-pause.js';
import { amountOf, trueCarrierOf, type Sale } from './sales.js';
import type { World } from './world.js';

/** How far a transaction's time may stray from true time. */
const SLACK_MS = 500;

/** When a node read the pauses. */
export interface PauseReading {
  startedAt: number;
  endedAt: number;
}

/** What each supplier serves, what it costs and which of its parts are paused, and the sends that went against that. */
export class RoutingRules {
  readonly #world: World;
  readonly #pauses: { scope: PauseScope; from: number; until: number; isTimed: boolean }[] = [];
  #resumesUnderWay = 0;
  #resumedAt = 0;

  constructor(world: World) {
    this.#world = world;
  }

  /** A pause counts from its commit, unless a colleague may have lifted it meanwhile. */
  async pausing(scope: PauseScope, until: number | undefined, pause: () => Promise<void>) {
    const { timeline } = this.#world;
    const startedAt = timeline.now;
    await pause();
    if (this.#resumesUnderWay > 0 || this.#resumedAt >= startedAt) return;
    this.#pauses.push({ scope, from: timeline.now, until: until ?? Infinity, isTimed: until !== undefined });
  }

  async resuming(resume: () => Promise<void>) {
    const { timeline } = this.#world;
    for (const pause of this.#pauses) if (!pause.isTimed) pause.until = Math.min(pause.until, timeline.now);
    this.#resumesUnderWay++;
    await resume().finally(() => {
      this.#resumesUnderWay--;
      this.#resumedAt = timeline.now;
    });
  }

  /** A first or repeated send begins. */
  noteSend(supplier: string, request: ChargeRequest, readings: PauseReading[]) {
    const { outOrderId, account, quantity } = request;
    const world = this.#world;
    const sale = world.saleBehind(outOrderId);
    const { carriers, provinces, costYuan = 0 } = world.trade.offers[supplier] ?? {};
    const isAmong = (value: string | undefined, served?: string[]) => served?.includes(value ?? '') ?? true;
    if (account !== sale.account || quantity !== sale.quantity) world.wrong(outOrderId, 'was sent changed');
    if (!isAmong(trueCarrierOf(sale), carriers) || !isAmong(sale.province, provinces))
      world.wrong(outOrderId, `went to ${supplier}, which does not serve it`);
    if (100 * costYuan * quantity > amountOf(sale) && !world.acceptedPrices.has(sale.outOrderId))
      world.wrong(outOrderId, `went to ${supplier} at a loss`);
    this.#checkPauses(request, sale, readings);
  }

  /** A node is held only to the pauses that it had read when it chose the supplier. */
  #checkPauses({ outOrderId, requestId }: ChargeRequest, sale: Sale, readings: PauseReading[]) {
    const world = this.#world;
    const request = world.database.orders.get(outOrderId)?.progress.request;
    if (request?.id !== requestId || request.wasRepeated || world.hasHadMishap || world.hasClockStepped)
      return;
    const readAt = readings.findLast(({ endedAt }) => endedAt < request.sentAt - SLACK_MS)?.startedAt ?? 0;
    const isPaused = this.#pauses.some(
      ({ scope, from, until }) =>
        from < readAt && world.timeline.now < until && takesIn(scope, request.supplier, sale),
    );
    if (isPaused) world.wrong(outOrderId, `went to a paused part of ${request.supplier}`);
  }
}

function takesIn(scope: PauseScope, supplier: string, sale: Sale) {
  const parts = {
    supplier,
    carrier: trueCarrierOf(sale),
    province: sale.province,
    product: sale.productCode,
  };
  return Object.entries(scope).every(([part, value]) => parts[part as keyof PauseScope] === value);
}
