import { StockLifecycle } from '../../domain/cards/stock-lifecycle.js';
import type { Card } from '../../domain/orders/card.js';
import { healthOf } from '../../domain/orders/health.js';
import type { Order } from '../../domain/orders/order.js';
import type { CallbackAnswer } from '../../domain/orders/platform.js';
import type { SupplierAnswer } from '../../domain/orders/supplier.js';
import type { CallbackTask, OrderOutcome, OrderTask, SupplierTask } from '../../domain/orders/task.js';
import type { RouteConditions } from '../../domain/routing/routing.js';
import type { Engine } from '../../engine/engine.js';
import type { TaskSecrets } from '../../engine/pool/batches.js';
import { DatabaseUnavailableError } from '../../engine/records/database-errors.js';
import type { Attempt, Interruption } from '../../engine/records/lifecycle.js';
import type { Change } from '../../engine/records/record.js';
import type { SubjectKind } from '../../engine/runner.js';
import { messageOf } from '../../lib/errors.js';
import type { Logger } from '../../lib/logging/logger.js';
import { maskAccountIn } from '../../lib/logging/redaction.js';
import { describeReason } from '../../lib/reasons/reason.js';
import type { Clock } from '../../lib/time/clock.js';
import type { CardVault } from '../cards/card-vault.js';
import type { AccessTokens } from '../credentials/access-tokens.js';
import { callBackWithToken } from '../credentials/authorized-callback.js';
import type { Setup } from '../operations/context.js';

export type OrderEngine = Engine<Order, OrderTask, OrderOutcome>;

const UNREMARKABLE_ANSWERS = ['charged', 'pending', 'delivered'];

export function orderKind(
  setup: () => Setup,
  tokens: AccessTokens,
  vault: CardVault,
  clock: Clock,
  routeConditions: () => RouteConditions,
): SubjectKind<Order, OrderTask, OrderOutcome> {
  function callBack(
    task: CallbackTask,
    attempt: Attempt,
    codes?: string[],
  ): Promise<OrderOutcome | Interruption> {
    const { platform } = task;
    if (!tokens.keeperOf(platform)) return performOrderTask(setup(), task, attempt, { secrets: codes });
    const startBy = attempt.leaseEndsAt - (setup().config.platforms.get(platform)?.timeout ?? 0);
    const send = ({ accessToken, secrets = [] }: TaskSecrets): Promise<OrderOutcome | Interruption> =>
      performOrderTask(setup(), task, attempt, { accessToken, secrets: [...secrets, ...(codes ?? [])] });
    return callBackWithToken({ platform, startBy, send }, tokens, clock);
  }

  return {
    lifecycle: new StockLifecycle(() => setup().rules, routeConditions),
    leaseMs: () => setup().config.leaseMs,
    perform(task, attempt) {
      if (task.step !== 'callback') return callSupplier(setup(), vault, task, attempt);
      if (task.cardsOfRequest === undefined) return callBack(task, attempt);
      return vault.ofRequest(task.cardsOfRequest, task.result.quantity).then(
        // The platform's answer may quote them.
        (cards) => callBack({ ...task, result: { ...task.result, cards } }, attempt, cards.flatMap(codesOf)),
        withoutCallback,
      );
    },
    ...{ canReroute: true, healthOf, logChange, logFields },
  };
}

/** Any cards in the answer are stored by the time that it resolves. */
export async function callSupplier(
  setup: Setup,
  vault: CardVault,
  task: SupplierTask,
  attempt: Attempt,
): Promise<SupplierAnswer | Interruption> {
  const answer = (await performOrderTask(setup, task, attempt)) as SupplierAnswer | Interruption;
  return vault.withoutCards(task, answer);
}

/** Unreadable cards spend the order's retries, so that it ends parked. They say nothing against the platform. */
function withoutCallback(error: unknown): Interruption | (CallbackAnswer & { isWorking: true }) {
  const message = messageOf(error);
  return error instanceof DatabaseUnavailableError
    ? { status: 'not-started', message }
    : { status: 'not-sent', isWorking: true, message };
}

function codesOf({ number, secret }: Card): string[] {
  return number ? [number, secret] : [secret];
}

/** Hands the task to the Piscina pool, where the strategy of its status runs. */
function performOrderTask(
  { rules, pool }: Setup,
  task: OrderTask,
  attempt: Attempt,
  { accessToken, secrets }: TaskSecrets = {},
): Promise<OrderOutcome | Interruption> {
  const objection = rules.objectionTo(task);
  const activity = task.step === 'repeat' ? 'send' : task.step;
  return objection
    ? Promise.resolve(objection)
    : pool.run({ handler: 'perform', activity, task, accessToken, secrets }, attempt);
}

/** An order that goes well takes one line, at its end. */
function logChange(log: Logger, { subject: order, record, history, isDone }: Change<Order>): void {
  const { retryCount } = record;
  for (const { event, answer, message, supplier } of history) {
    if (answer === undefined) continue;
    const level = UNREMARKABLE_ANSWERS.includes(answer) ? 'debug' : 'warn';
    if (!log.isLevelEnabled(level)) continue;
    log[level](
      logFields(order, { retryCount, supplier, cause: message && maskAccountIn(message, order.account) }),
      `${event}: ${answer}`,
    );
  }

  const { status, progress, terms } = order;
  const { refusal } = terms;
  if (isDone) {
    log.info(
      logFields(order, { status, retryCount, supplier: progress.request?.supplier, refusal }),
      refusal ? 'order refused' : 'order finished',
    );
  } else if (record.parkedReason && history.at(-1)?.event === 'parked') {
    log.error(
      logFields(order, { status, retryCount, cause: describeReason(record.parkedReason) }),
      'order parked',
    );
  }
}

function logFields({ id: orderId, traceId, platform, outOrderId, account }: Order, more: object): object {
  return { traceId, orderId, platform, outOrderId, account, ...more };
}
