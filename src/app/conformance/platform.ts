import { callbackAnswer, type PlatformIntake } from '../../adapters/platforms/platform-type.js';
import { platformTypeOf, type PlatformSettings } from '../../adapters/platforms/platform-types.js';
import type { CallbackAnswer, Platform } from '../../domain/orders/platform.js';
import type { HttpHandler, Reply } from '../../lib/http/inbound.js';
import { CannedIntake, CARDS, NUMBER, RESULT, type State } from './canned-intake.js';
import { answering, FAULTS, type Behaviour } from './faulty-vendor.js';
import { deliverSample, forged, type SampleAnswer, type SampleRequest } from './samples.js';
import { Trial, type Subject } from './trial.js';

/** The outcomes after which the order is charged, or still may be. */
const OPEN_STATES: Record<'order' | 'query' | 'cancel', State[]> = {
  order: ['processing', 'succeeded', 'send-again', 'conflict'],
  query: ['processing', 'succeeded', 'send-again', 'unknown'],
  cancel: ['processing', 'succeeded', 'send-again'],
};

export interface PlatformConformance extends Subject {
  /** An authentic order with this number. */
  order(outOrderId: string): SampleRequest;
  /** Its authentic query and cancel, if it has them. */
  query?(outOrderId: string): SampleRequest;
  cancel?(outOrderId: string): SampleRequest;
  /** Whether the platform refunds the buyer when it gets this reply. */
  refundsOn(reply: Pick<Reply, 'status' | 'headers' | 'body'>): boolean;
  /** If it sells cards: an authentic order for two, and the secrets that the platform reads in a reply. */
  cards?: {
    order(outOrderId: string): SampleRequest;
    secretsIn(reply: Pick<Reply, 'status' | 'headers' | 'body'>): string[];
  };
  /** Answers to a callback from the platform's API page, each with what it must be read as. */
  answers?: { answer: SampleAnswer; is: CallbackAnswer['status'] }[];
}

/** Resolves to the names of the checks that were made. Rejects with a list of those that failed. */
export function assertPlatformConforms(subject: PlatformConformance): Promise<string[]> {
  return Trial.run(async (trial) => {
    const config = trial.configOf('platforms', subject);
    const settings = config.platforms.get('adapter') as PlatformSettings;
    const platform = await platformTypeOf(settings).connect(settings, config.directory);
    await checkCallbacks(trial, platform, subject);
    const handlersFor = (intake: PlatformIntake): HttpHandler[] =>
      platformTypeOf(settings).handlers(settings, intake, trial.askerOf(platform));
    await checkRequests(trial, subject, platformTypeOf(settings).secrets(settings), handlersFor);
    await checkCards(trial, subject, handlersFor);
  });
}

async function checkCallbacks(
  trial: Trial,
  platform: Platform,
  { answers = [] }: PlatformConformance,
): Promise<void> {
  const read = async (behaviour: Behaviour): Promise<CallbackAnswer['status']> => {
    trial.vendor.play(behaviour);
    const given = await trial.call((call) => platform.notify(RESULT, call));
    const { data: answer } = callbackAnswer.safeParse(given);
    if (!answer) throw new Error(`not a valid answer: ${JSON.stringify(given)}`);
    return answer.status;
  };
  await read(answering({ status: 500, body: '' })).catch(() => undefined);
  trial.assertReachedVendor();

  for (const [name, behaviour] of Object.entries(FAULTS))
    await trial.check(`${name} to a callback is not delivered`, async () =>
      (await read(behaviour)) === 'delivered' ? 'it was' : undefined,
    );
  for (const [index, { answer, is }] of answers.entries()) {
    await trial.check(`sample answer ${index + 1} is ${is}`, async () => {
      const reading = await read(answering(answer));
      return reading === is ? undefined : `it was read as ${reading}`;
    });
  }
}

async function checkRequests(
  trial: Trial,
  subject: PlatformConformance,
  secrets: string[],
  handlersFor: (intake: PlatformIntake) => HttpHandler[],
): Promise<void> {
  for (const kind of ['order', 'query', 'cancel'] as const) {
    const sample = subject[kind]?.(NUMBER);
    if (!sample) continue;
    const deliver = (request: SampleRequest, intake: CannedIntake): Promise<Reply> =>
      deliverSample(handlersFor(intake), request);

    await trial.check(`an authentic ${kind} is taken, with every digit of its number`, async () => {
      const intake = new CannedIntake('processing');
      const { status, problem = '' } = await deliver(sample, intake);
      return intake.asked === `${kind} ${NUMBER}`
        ? undefined
        : `budan was asked for ${intake.asked ?? 'nothing'}; the reply was ${status} ${problem}`;
    });
    await trial.check(`a forged ${kind} is refused`, async () => {
      const intake = new CannedIntake('processing');
      await deliver(forged(sample, NUMBER, secrets), intake).catch(() => undefined);
      return intake.asked && 'it was taken';
    });
    for (const state of OPEN_STATES[kind]) {
      await trial.check(`the reply to the ${kind} refunds nothing if the outcome is ${state}`, async () => {
        const reply = await deliver(sample, new CannedIntake(state));
        return subject.refundsOn(reply)
          ? `the buyer would be refunded on ${reply.status} ${reply.body}`
          : undefined;
      });
    }
  }
}

async function checkCards(
  trial: Trial,
  subject: PlatformConformance,
  handlersFor: (intake: PlatformIntake) => HttpHandler[],
): Promise<void> {
  const { cards } = subject;
  if (!cards) return;
  const expected = CARDS.map(({ secret }) => secret).join();
  for (const [kind, sample] of Object.entries({
    order: cards.order(NUMBER),
    query: subject.query?.(NUMBER),
  })) {
    if (!sample) continue;
    await trial.check(`the reply to the ${kind} has the cards if the outcome does`, async () => {
      const intake = new CannedIntake('succeeded', CARDS);
      const reply = await deliverSample(handlersFor(intake), sample);
      if (kind === 'order' && !intake.takesCards) return 'the order does not set takesCards';
      return cards.secretsIn(reply).join() === expected
        ? undefined
        : `the reply was ${reply.status} ${reply.body}`;
    });
  }
}
