import { parseJsonKeeping } from '#src/input/raw-json.js';
import { INBOXES, POST_OFFICE } from '#src/wiring/tokens.js';
import { LEASE_MS } from './settings.js';

const CALL_CAP = 2;
const CALL = { provider: 'bank', direction: 'out', operation: 'pay', durationMs: 1, isAutomatic: false };

/** An app that pulls and one that is pushed to, and what they would swear to afterwards. */
export class SimulatedApps {
  /** By id. */
  #sent = new Map();
  /** By app and id. */
  #handled = new Set();
  #confirmed = new Set();
  #misdeliveries = [];
  #callRuns = 0;
  /** Each time that an operator asks. */
  repushes = 0;
  #world;

  constructor(world) {
    this.#world = world;
  }

  start(stormMs) {
    const { timeline } = this.#world;
    const postings = [
      { id: 'broadcast', topic: 'news', delayMs: timeline.pick([0, 0, 4000]), recipients: ['crm', 'erp'] },
      {
        id: 'tied',
        topic: 'redo',
        to: 'crm',
        instance: timeline.pick([undefined, 'up', 'gone']),
        recipients: ['crm'],
      },
      {
        id: 'call',
        topic: 'call',
        to: 'crm',
        retry: { maxRetries: CALL_CAP },
        recipients: ['crm'],
        ranInPlace: { call: CALL, outcome: { status: 'failed', message: 'down' } },
      },
    ];
    for (const posting of postings) {
      timeline.after(timeline.between(0, stormMs / 2), () => this.#post(posting));
      if (timeline.chance(0.3)) timeline.after(timeline.between(0, stormMs), () => this.#post(posting));
    }
    this.expected = postings.length;
    void this.#pullForEver('up');
    void this.#pullForEver(undefined);
  }

  /** A webhook has reached the app. */
  receive(app, message) {
    const { timeline, faultRate } = this.#world;
    return this.#handle(app, message)
      ? { status: 'confirmed' }
      : { status: 'failed', message: 'no', isAppDown: timeline.fault(faultRate) };
  }

  audit() {
    const acknowledged = [...this.#sent.values()].filter(({ owedTo }) => owedTo);
    // A call may use up its cap, after which it rightly stays parked.
    const owed = acknowledged
      .filter(({ id }) => id !== 'call')
      .flatMap(({ id, owedTo }) => owedTo.map((app) => `${app} ${id}`));
    const isCallOverrun = this.#callRuns > Math.min(CALL_CAP, this.repushes);
    return {
      areMessagesAcknowledged: acknowledged.length === this.expected,
      messagesHandled: this.#handled.size,
      undelivered: owed.filter((delivery) => !this.#handled.has(delivery)),
      misdelivered: [
        ...this.#misdeliveries,
        ...(isCallOverrun ? [`the call ran ${this.#callRuns} more times`] : []),
      ],
    };
  }

  async #post({ recipients, ...posting }) {
    const { timeline } = this.#world;
    const { id, delayMs = 0 } = posting;
    if (!this.#sent.has(id)) this.#sent.set(id, { id, recipients, notBefore: timeline.now + delayMs });
    const { payload } = parseJsonKeeping(`{"payload":"${id}"}`, ['payload']);
    for (;;) {
      const answer = await this.#world.ask(({ parts }) =>
        parts.get(POST_OFFICE).post({ from: 'crm', traceId: 'trace', payload, ...posting }),
      );
      // A node that does not know a subscriber says so, by leaving it out.
      if (answer?.verdict === 'accepted')
        return Object.assign(this.#sent.get(id), { owedTo: answer.recipients });
      await timeline.sleep(500);
    }
  }

  async #pullForEver(instance) {
    const world = this.#world;
    while (!world.isOver) {
      const puller = { isGone: false };
      const pull = { app: 'crm', max: 2, waitMs: world.timeline.pick([0, 0, 300]), instance };
      const messages = await world.ask(({ parts }) => parts.get(INBOXES).pull(pull, puller));
      puller.isGone = true;
      await Promise.all((messages ?? []).map((message) => this.#work(message)));
      await world.timeline.sleep(world.timeline.between(0, 5000));
    }
  }

  async #work(message) {
    const world = this.#world;
    const { timeline, faultRate } = world;
    const inboxes = (use) => world.ask(({ parts }) => use(parts.get(INBOXES)));
    const outcome = this.#handle('crm', message)
      ? { status: 'confirmed' }
      : { status: 'failed', message: 'no' };
    if (timeline.fault(faultRate)) await inboxes((inbox) => inbox.extend('crm', message.receipt));
    if (timeline.fault(faultRate)) await timeline.sleep(2 * LEASE_MS);
    if (
      timeline.fault(faultRate) &&
      (await inboxes((inbox) => inbox.settle('erp', message.receipt, { status: 'confirmed' })))
    )
      this.#misdeliveries.push(`erp confirmed ${message.id} of crm`);

    const wasTaken = await inboxes((inbox) => inbox.settle('crm', message.receipt, outcome));
    if (!wasTaken || outcome.status !== 'confirmed') return;
    if (this.#confirmed.has(message.id)) this.#misdeliveries.push(`${message.id} was confirmed twice`);
    this.#confirmed.add(message.id);
  }

  /** Whether it went well. */
  #handle(app, { id, payload }) {
    const { timeline, faultRate, mayHaveForgottenClockStep } = this.#world;
    const sent = this.#sent.get(id);
    const isEarly = timeline.now < sent?.notBefore && !mayHaveForgottenClockStep;
    if (!sent?.recipients.includes(app) || payload !== `"${id}"` || isEarly)
      this.#misdeliveries.push(`${app} got ${id} with ${payload} at ${timeline.now}`);
    if (id === 'call') this.#callRuns++;
    if (timeline.fault(faultRate) || (id === 'call' && timeline.chance(0.6))) return false;
    this.#handled.add(`${app} ${id}`);
    return true;
  }
}
