import type { Order } from '#src/domain/orders/order.js';
import type { Change } from '#src/engine/records/record.js';
import { LONGEST_LOCKOUT_MS } from './settings.js';
import type { World } from './world.js';

/** How far steady time may stray from true time. */
const SLACK_MS = 2000;

/** The platform's time limits and lockouts in true time, and the orders for which budan broke their rules. */
export class PlatformRules {
  readonly #world: World;
  /** By order number. */
  readonly #limits = new Map<string, { startsAt: number; lengthMs: number }>();
  readonly #heardLate = new Set<string>();
  /** These go by the database's clock agreeing with the platform's. */
  readonly #mistimed = new Set<string>();
  readonly #parkedEarly = new Set<string>();
  #firstRefusalAt = Infinity;
  #isLockedOut = false;

  constructor(world: World) {
    this.#world = world;
  }

  /** Some orders get a limit, which starts when they are first sent. */
  setTimeLimit(outOrderId: string) {
    const { timeline } = this.#world;
    if (timeline.chance(0.3))
      this.#limits.set(outOrderId, { startsAt: timeline.now, lengthMs: timeline.between(1000, 15_000) });
  }

  timeLimitOf(outOrderId: string) {
    return this.#limits.get(outOrderId);
  }

  /** Nobody mends the credentials until a callback is parked for them, so a run in which none is never finishes. */
  lockOut() {
    this.#world.trace(() => 'the platform turns the credentials down');
    this.#isLockedOut = true;
  }

  refusesCredentials() {
    const { timeline, faultRate } = this.#world;
    const refuses = this.#isLockedOut || timeline.fault(faultRate / 2);
    if (refuses) this.#firstRefusalAt = Math.min(this.#firstRefusalAt, timeline.now);
    return refuses;
  }

  /** A first or repeated send begins. */
  noteSend(outOrderId: string) {
    if (this.#msPastLimit(outOrderId) > 0) this.#mistimed.add(outOrderId);
  }

  noteSuccessHeard(outOrderId: string) {
    const isNews = this.#world.ledger.resultsOf({ platform: 'shop', outOrderId }).length === 0;
    if (isNews && this.#msPastLimit(outOrderId) > SLACK_MS) this.#heardLate.add(outOrderId);
  }

  review({ subject: { outOrderId }, history }: Change<Order>) {
    const has = (code: string) => history.some(({ cause }) => cause?.code === code);
    // A replacement fails at the limit of the order that it makes good.
    const number = has('time-limit') ? this.#world.saleBehind(outOrderId).outOrderId : outOrderId;
    const marginMs = (this.#limits.get(number)?.lengthMs ?? 0) / 10;
    const pastMs = this.#msPastLimit(number);
    if ((has('time-limit') && pastMs < -marginMs - SLACK_MS) || (has('late-success') && pastMs < -SLACK_MS))
      this.#mistimed.add(outOrderId);

    if (!has('credentials-refused')) return;
    this.#isLockedOut = false;
    if (this.#world.timeline.now - this.#firstRefusalAt < LONGEST_LOCKOUT_MS - SLACK_MS)
      this.#parkedEarly.add(outOrderId);
  }

  wronged() {
    const { database, hasHadMishap, hasClockStepped, mayHaveForgottenClockStep } = this.#world;
    if (mayHaveForgottenClockStep) return [];
    if (hasClockStepped) return [...this.#parkedEarly];
    // A restore takes the discrepancies back, and not always their orders.
    const raised = database.lateSuccesses();
    const untold = hasHadMishap ? [] : [...this.#heardLate].filter((number) => !raised.includes(number));
    return [...this.#parkedEarly, ...this.#mistimed, ...untold];
  }

  #msPastLimit(outOrderId: string) {
    const limit = this.#limits.get(outOrderId);
    return limit ? this.#world.timeline.now - limit.startsAt - limit.lengthMs : -Infinity;
  }
}
