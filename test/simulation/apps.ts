import type { DeliveryOutcome, Envelope, RecordedCall } from '#src/domain/messages/message.js';
import { parseJsonKeeping, type RawJson } from '#src/lib/input/raw-json.js';
import type { MessageSubmission } from '#src/services/messages/intake.js';
import type { Delivery, MessagePulls } from '#src/services/messages/pulls.js';
import { LEASE_MS } from './settings.js';
import type { World } from './world.js';

const CALL_CAP = 2;
const CALL: RecordedCall = {
  provider: 'bank',
  direction: 'out',
  operation: 'pay',
  durationMs: 1,
  isAutomatic: false,
};

type Planned = Omit<MessageSubmission, 'from' | 'payload' | 'traceId'> & { recipients: string[] };

/** An app that pulls and one that is pushed to, and what they would swear to afterwards. */
export class SimulatedApps {
  /** By id. */
  readonly #sent = new Map<
    string,
    { id: string; recipients: string[]; notBefore: number; owedTo?: string[] }
  >();
  /** By app and id. */
  #handled = new Set<string>();
  #confirmed = new Set<string>();
  readonly #misdeliveries: string[] = [];
  #expected = 0;
  #callRuns = 0;
  /** Each time that an operator asks. */
  repushes = 0;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  start(stormMs: number) {
    const { timeline } = this.#world;
    const planned: Planned[] = [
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
    for (const submission of planned) {
      timeline.after(timeline.between(0, stormMs / 2), () => this.#post(submission));
      if (timeline.chance(0.3)) timeline.after(timeline.between(0, stormMs), () => this.#post(submission));
    }
    this.#expected = planned.length;
    void this.#pullForEver('up');
    void this.#pullForEver(undefined);
  }

  /** A webhook has reached the app. */
  receive(app: string, message: Envelope): DeliveryOutcome {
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
      .flatMap(({ id, owedTo = [] }) => owedTo.map((app) => `${app} ${id}`));
    const isCallOverrun = this.#callRuns > Math.min(CALL_CAP, this.repushes);
    return {
      areMessagesAcknowledged: acknowledged.length === this.#expected,
      messagesHandled: this.#handled.size,
      undelivered: owed.filter((delivery) => !this.#handled.has(delivery)),
      misdelivered: [
        ...this.#misdeliveries,
        ...(isCallOverrun ? [`the call ran ${this.#callRuns} more times`] : []),
      ],
    };
  }

  async #post({ recipients, ...submission }: Planned) {
    const { timeline } = this.#world;
    const { id, delayMs = 0 } = submission;
    if (!this.#sent.has(id)) this.#sent.set(id, { id, recipients, notBefore: timeline.now + delayMs });
    const payload = parseJsonKeeping(`{"payload":"${id}"}`, ['payload']).payload as RawJson;
    for (;;) {
      const answer = await this.#world.ask(({ services }) =>
        services.messageIntake.submit({ from: 'crm', traceId: 'trace', payload, ...submission }),
      );
      // A node that does not know a subscriber says so, by leaving it out.
      if (answer?.verdict === 'accepted')
        return Object.assign(this.#sent.get(id)!, { owedTo: answer.recipients });
      await timeline.sleep(500);
    }
  }

  async #pullForEver(instance: string | undefined) {
    const world = this.#world;
    while (!world.isOver) {
      const puller = { isGone: false };
      const pull = { app: 'crm', max: 2, waitMs: world.timeline.pick([0, 0, 300]), instance };
      const messages = await world.ask(({ services }) =>
        services.messagePulls.pull(pull, () => puller.isGone),
      );
      puller.isGone = true;
      await Promise.all((messages ?? []).map((message) => this.#work(message)));
      await world.timeline.sleep(world.timeline.between(0, 5000));
    }
  }

  async #work(message: Delivery) {
    const world = this.#world;
    const { timeline, faultRate } = world;
    const withPulls = <Answer>(use: (pulls: MessagePulls) => Promise<Answer>) =>
      world.ask(({ services }) => use(services.messagePulls));
    const outcome: DeliveryOutcome = this.#handle('crm', message)
      ? { status: 'confirmed' }
      : { status: 'failed', message: 'no' };
    if (timeline.fault(faultRate)) await withPulls((pulls) => pulls.extend('crm', message.receipt));
    if (timeline.fault(faultRate)) await timeline.sleep(2 * LEASE_MS);
    if (
      timeline.fault(faultRate) &&
      (await withPulls((pulls) => pulls.settle('erp', message.receipt, { status: 'confirmed' })))
    )
      this.#misdeliveries.push(`erp confirmed ${message.id} of crm`);

    const wasTaken = await withPulls((pulls) => pulls.settle('crm', message.receipt, outcome));
    if (!wasTaken || outcome.status !== 'confirmed') return;
    if (this.#confirmed.has(message.id)) this.#misdeliveries.push(`${message.id} was confirmed twice`);
    this.#confirmed.add(message.id);
  }

  /** Whether it went well. */
  #handle(app: string, { id, payload }: Envelope) {
    const { timeline, faultRate, mayHaveForgottenClockStep } = this.#world;
    const sent = this.#sent.get(id);
    const isEarly = timeline.now < (sent?.notBefore ?? 0) && !mayHaveForgottenClockStep;
    if (!sent?.recipients.includes(app) || payload !== `"${id}"` || isEarly)
      this.#misdeliveries.push(`${app} got ${id} with ${payload} at ${timeline.now}`);
    if (id === 'call') this.#callRuns++;
    if (timeline.fault(faultRate) || (id === 'call' && timeline.chance(0.6))) return false;
    this.#handled.add(`${app} ${id}`);
    return true;
  }
}
