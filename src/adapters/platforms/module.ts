import { basename } from 'node:path';
import { z } from 'zod';
import type { Admission, Lookup } from '../../domain/orders/admission.js';
import type { Platform } from '../../domain/orders/platform.js';
import { isReversedForPlatform, stateForPlatform } from '../../domain/orders/reversal.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { messageOf } from '../../lib/errors.js';
import {
  jsonReply,
  problem,
  textReply,
  withoutNulls,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { identifier } from '../../lib/input/fields.js';
import { flag, text } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { InputError } from '../../lib/reasons/errors.js';
import { systemClock, within } from '../../lib/time/clock.js';
import { moduleHandlers, unpack, type AskWorker, type PackedRequest } from '../modules/module-request.js';
import { hasMethods, loadModule, moduleSettings, secretsOfModule } from '../modules/module-settings.js';
import {
  moduleCardOrder,
  moduleOrder,
  moduleReading,
  moduleReply,
  type DirectReply,
  type ModuleReply,
  type PlatformModule,
  type PlatformOutcome,
  type PlatformRequest,
} from './module-protocol.js';
import { commonSettings, type PlatformIntake, type PlatformType, type WithCards } from './platform-type.js';

const settings = moduleSettings.extend({
  /** The main thread loads no module, so it must be told. */
  renewsToken: flag.default(false),
  setsTimeLimits: flag.default(false),
  /** Whose token it is. A token that was renewed for another account is dropped. */
  account: text.optional(),
  accessToken: text.optional(),
  refreshToken: text.optional(),
  reversals: flag.default(false),
  ...commonSettings,
});
type Settings = z.output<typeof settings>;
type Request = Exclude<z.output<typeof moduleReading>, { type: 'reply' }>;

/** Intake keeps to less, so this is reached only if the module or its thread is stuck. */
const ANSWER_WITHIN_MS = 470;
const SEND_AGAIN = problem(503, 'the request could not be handled now; send it again');

export const modulePlatform = {
  settings,
  secrets: (settings) => [
    settings.accessToken ?? '',
    settings.refreshToken ?? '',
    ...secretsOfModule(settings),
  ],
  setsTimeLimits: ({ setsTimeLimits }) => setsTimeLimits,
  tokenSource({ path, account = '', renewsToken, accessToken, refreshToken }) {
    if (!renewsToken && accessToken === undefined) return undefined;
    return {
      // The folder changes from one deployment to the next.
      account: `${basename(path)} ${account}`.trim(),
      configured: accessToken === undefined ? undefined : { accessToken, refreshToken },
    };
  },
  handlers: (_, intake, askWorker) =>
    moduleHandlers('/*', (packed, request) =>
      within(systemClock, ANSWER_WITHIN_MS, serve(packed, request, intake, askWorker), () => {
        throw new Error('the module took too long');
      }).catch((error: unknown) => ({ ...SEND_AGAIN, problem: messageOf(error) })),
    ),
  connect,
} satisfies PlatformType<Settings>;

async function serve(
  packed: PackedRequest,
  request: InboundRequest,
  intake: PlatformIntake,
  askWorker: AskWorker,
): Promise<Reply> {
  const reading = validate(moduleReading, await askWorker('read', packed), 'what read returned');
  if (reading.type === 'reply')
    return { ...replyOf(reading.reply), problem: reading.problem, signedText: reading.signedText };
  const { verdict, problem } = await carryOut(reading, request, intake);
  const reply = validate(
    moduleReply,
    await askWorker('answer', outcomeOf(verdict), reading),
    'what answer returned',
  );
  return { ...replyOf(reply), problem };
}

async function carryOut(
  reading: Request,
  request: InboundRequest,
  intake: PlatformIntake,
): Promise<{ verdict: WithCards<Admission | Lookup>; problem?: string }> {
  const { outOrderId } = reading;
  if (reading.type === 'cancel') return { verdict: await intake.cancel(outOrderId, request) };
  if (reading.type === 'query')
    return {
      verdict: await (reading.barsUnknown
        ? intake.bar(outOrderId, 'unknown-order', request)
        : intake.find(outOrderId)),
    };
  try {
    const isForCards = intake.sellsCards(identifier.safeParse(reading.product).data ?? '');
    const {
      product: productCode,
      priceFen: paidFen,
      ...order
    } = validate(isForCards ? moduleCardOrder : moduleOrder, withoutNulls(reading), 'the order');
    return { verdict: await intake.submit({ productCode, paidFen, ...order }, request) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The platform may refund it, so a corrected copy must not be charged afterwards.
    return { verdict: await intake.bar(outOrderId, 'malformed', request), problem: error.message };
  }
}

function outcomeOf(verdict: WithCards<Admission | Lookup>): PlatformOutcome {
  if (verdict.verdict === 'conflict' || !('order' in verdict)) return { state: verdict.verdict };
  const { id: orderId, receivedAt, priceFen, terms, progress } = verdict.order;
  return {
    state: stateForPlatform(verdict.order),
    orderId,
    receivedAt,
    priceFen,
    isReversed: isReversedForPlatform(verdict.order),
    cards: verdict.cards,
    reason: progress.failure ?? terms.refusal,
  };
}

function replyOf({ status = 200, headers = {}, body }: ModuleReply): Reply {
  const reply = typeof body === 'string' ? textReply(status, body) : jsonReply(status, body);
  for (const [name, value] of Object.entries(headers)) reply.headers[name.toLowerCase()] = value;
  return reply;
}

async function connect(settings: Settings, directory: string): Promise<Platform> {
  const loaded = await loadModule(settings, directory);
  if (!hasMethods(loaded, ['read', 'answer', 'notify'], ['renewToken', 'checkCredentials']))
    throw new InputError(
      `${settings.path} must be an ES module that exports by default an object with the functions read, answer and notify, or a function that returns one`,
    );
  const own = loaded as PlatformModule;
  if (settings.renewsToken !== (own.renewToken !== undefined))
    throw new InputError(
      `renewsToken must be true if ${settings.path} has a renewToken function, and only then`,
    );

  const platform: Platform = {
    notify: own.notify.bind(own),
    ...(own.renewToken && { renewToken: own.renewToken.bind(own) }),
    ...(own.checkCredentials && { checkCredentials: own.checkCredentials.bind(own) }),
  };
  return Object.assign(platform, {
    read: async (request: PackedRequest, call: CallContext) => {
      try {
        return await own.read(unpack(request), call);
      } catch (error) {
        return unreadable(error);
      }
    },
    answer: async (outcome: PlatformOutcome, request: PlatformRequest, call: CallContext) => {
      try {
        return await own.answer(outcome, request, call);
      } catch (error) {
        throw 'cards' in outcome && outcome.cards
          ? new Error('its error is withheld: it may hold card codes')
          : error;
      }
    },
  });
}

/** The body is not what the module asked for. */
function unreadable(error: unknown): DirectReply {
  if (!(error instanceof InputError)) throw error;
  return { type: 'reply', reply: problem(400, error.message), problem: error.message };
}
