/** One supplier account. It tells the truth, and writes each charge in the ledger. */
export class SimulatedSupplier {
  #requests = new Map();
  #world;

  constructor(world, { name, deduplicates }) {
    this.#world = world;
    this.name = name;
    this.deduplicates = deduplicates;
  }

  charge({ requestId, account }) {
    const { timeline, ledger } = this.#world;
    if (this.deduplicates && this.#requests.has(requestId)) {
      // Vendors answer a repeated id in all these ways, and a decline here says nothing of the first copy.
      return timeline.pick([
        this.query({ requestId }),
        { status: 'pending' },
        { status: 'declined', reason: timeline.pick(['try-another', 'final']) },
      ]);
    }

    const reason = timeline.fault(0.35)
      ? timeline.pick(['try-another', 'try-another', 'unavailable', 'final'])
      : undefined;
    const pendingMs = timeline.chance(0.5) ? 0 : timeline.between(1, 8000);
    const answer = reason ? { status: 'declined', reason } : { status: 'charged' };
    this.#requests.set(requestId, { answer, knownAt: timeline.now + pendingMs });
    if (!reason) ledger.recordCharge({ supplier: this.name, requestId, account });

    if (timeline.chance(0.4))
      timeline.after(pendingMs, () => this.#world.notify(this.name, { requestId, claim: answer.status }));
    // The result in a notification may be unsigned, so it may also be anything.
    if (timeline.fault(0.1))
      this.#world.notify(this.name, { requestId, claim: timeline.pick(['charged', 'declined', undefined]) });
    return this.query({ requestId });
  }

  query({ requestId }) {
    const request = this.#requests.get(requestId);
    if (!request) return { status: 'not-found' };
    return this.#world.timeline.now < request.knownAt ? { status: 'pending' } : request.answer;
  }
}
