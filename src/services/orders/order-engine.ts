import { healthOf } from '../../domain/orders/health.js';
import { OrderLifecycle } from '../../domain/orders/lifecycle.js';
import type { Order } from '../../domain/orders/order.js';
import type { OrderOutcome, OrderTask } from '../../domain/orders/task.js';
import type { RouteConditions } from '../../domain/routing/routing.js';
import type { Engine } from '../../engine/engine.js';
import type { TaskSecrets } from '../../engine/pool/batches.js';
import type { Attempt, Interruption } from '../../engine/records/lifecycle.js';
import type { Change } from '../../engine/records/record.js';
import type { SubjectKind } from '../../engine/runner.js';
import type { Logger } from '../../lib/logging/logger.js';
import { maskAccountIn } from '../../lib/logging/redaction.js';
import { describeReason } from '../../lib/reasons/reason.js';
import type { Clock } from '../../lib/time/clock.js';
import type { AccessTokens } from '../credentials/access-tokens.js';
import { callBackWithToken } from '../credentials/authorized-callback.js';
import type { Setup } from '../operations/context.js';

export type OrderEngine = Engine<Order, OrderTask, OrderOutcome>;

const UNREMARKABLE_ANSWERS = ['charged', 'pending', 'delivered'];

export function orderKind(
  setup: () => Setup,
  tokens: AccessTokens,
  clock: Clock,
  routeConditions: () => RouteConditions,
): SubjectKind<Order, OrderTask, OrderOutcome> {
  return {
    lifecycle: new OrderLifecycle(() => setup().rules, routeConditions),
    leaseMs: () => setup().config.leaseMs,
    perform(task, attempt) {
      const { platform } = task;
      if (task.step !== 'callback' || !tokens.keeperOf(platform))
        return performOrderTask(setup(), task, attempt);
      const startBy = attempt.leaseEndsAt - (setup().config.platforms.get(platform)?.timeout ?? 0);
      return callBackWithToken(
        { platform, startBy, send: (secrets) => performOrderTask(setup(), task, attempt, secrets) },
        tokens,
        clock,
      );
    },
    ...{ canReroute: true, healthOf, logChange, logFields },
  };
}

/** Hands the task to the Piscina pool, where the strategy of its status runs. */
export function performOrderTask(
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
