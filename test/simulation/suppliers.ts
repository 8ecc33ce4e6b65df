import type { ChargeRequest, SupplierAnswer } from '#src/domain/orders/supplier.js';
import type { SupplierHabits } from './settings.js';
import type { World } from './world.js';

/** One supplier account. It tells the truth, and writes each charge in the ledger. */
export class SimulatedSupplier {
  readonly #requests = new Map<string, { answer: SupplierAnswer; knownAt: number }>();
  readonly #takenBack = new Set<string>();
  readonly #world: World;
  readonly name: string;
  readonly deduplicates: boolean;
  readonly rerunsFailed: boolean;
  readonly isRepeatHarmless: boolean;

  constructor(world: World, name: string, { deduplicates, rerunsFailed = false }: SupplierHabits) {
    this.#world = world;
    this.name = name;
    this.deduplicates = deduplicates;
    this.rerunsFailed = rerunsFailed;
    this.isRepeatHarmless = deduplicates && !rerunsFailed;
  }

  charge({ requestId, outOrderId, quantity, wantsCards }: ChargeRequest): SupplierAnswer {
    const { timeline } = this.#world;
    const earlier = this.#requests.get(requestId);
    const runsAgain =
      this.rerunsFailed && earlier?.answer.status === 'declined' && timeline.now >= earlier.knownAt;
    if (this.deduplicates && earlier && !runsAgain) {
      // Vendors answer a repeated id in all these ways, and a decline here says nothing of the first copy.
      return timeline.pick([
        this.#stateOf(requestId),
        { status: 'pending' },
        { status: 'declined', reason: timeline.pick(['try-another', 'final']) },
      ]);
    }

    const reason = timeline.fault(0.35)
      ? timeline.pick(['try-another', 'try-another', 'unavailable', 'final'])
      : undefined;
    const pendingMs = timeline.chance(0.5) ? 0 : timeline.between(1, 8000);
    const hasCards = !reason && (wantsCards ?? timeline.fault(0.02));
    const cards = hasCards ? this.#world.cardRules.issue(outOrderId, quantity) : undefined;
    const answer: SupplierAnswer = reason ? { status: 'declined', reason } : { status: 'charged', cards };
    this.#requests.set(requestId, { answer, knownAt: timeline.now + pendingMs });
    if (!reason) this.#world.recordCharge(outOrderId, this.name, requestId);

    if (timeline.chance(0.4))
      timeline.after(pendingMs, () => this.#world.notify(this.name, { requestId, claim: answer.status }));
    // The result in a notification may be unsigned, so it may also be anything.
    if (timeline.fault(0.1))
      this.#world.notify(this.name, { requestId, claim: timeline.pick(['charged', 'declined', undefined]) });
    return this.#stateOf(requestId);
  }

  query({ requestId }: ChargeRequest): SupplierAnswer {
    // A bad key fails the query, whatever became of the request.
    if (this.#world.timeline.fault(0.05)) return { status: 'declined', reason: 'unavailable' };
    const state = this.#stateOf(requestId);
    return state.status === 'declined' && state.reason === 'unavailable'
      ? { ...state, reason: 'try-another' }
      : state;
  }

  /** False if there is no such charge to take back. */
  takeBack(requestId: string) {
    const { timeline } = this.#world;
    if (this.#stateOf(requestId).status !== 'charged') return false;
    this.#takenBack.add(requestId);
    for (let copies = timeline.between(0, 2); copies > 0; copies--)
      this.#world.notify(this.name, { requestId, claim: timeline.pick(['declined', undefined]) });
    return true;
  }

  #stateOf(requestId: string): SupplierAnswer {
    if (this.#takenBack.has(requestId)) return { status: 'declined', reason: 'try-another' };
    const request = this.#requests.get(requestId);
    if (!request) return { status: 'not-found' };
    const { timeline } = this.#world;
    const { answer, knownAt } = request;
    if (timeline.now < knownAt) return { status: 'pending' };
    // Some hand out the cards later, or a few at a time.
    const isShort = answer.status === 'charged' && (answer.cards?.length ?? 0) > 0 && timeline.fault(0.3);
    return isShort ? { ...answer, cards: answer.cards?.slice(1) } : answer;
  }
}
