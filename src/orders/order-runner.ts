import type { Logger } from '../logging/logger.js';
import { maskAccountIn } from '../logging/redaction.js';
import type { Engine } from '../retry/engine.js';
import type { Change } from '../retry/record.js';
import { Runner, type SubjectKind, type Surroundings } from '../retry/runner.js';
import type { RecordStore } from '../store/record-store.js';
import { healthOf } from './health.js';
import { OrderLifecycle } from './lifecycle.js';
import type { Order } from './order.js';
import type { OrderRules } from './rules.js';
import type { OrderOutcome, OrderTask } from './task.js';

export type OrderRunner = Runner<Order, OrderTask, OrderOutcome>;
export type OrderEngine = Engine<Order, OrderTask, OrderOutcome>;
export type PerformOrderTask = SubjectKind<Order, OrderTask, OrderOutcome>['perform'];

const UNREMARKABLE_ANSWERS = ['charged', 'pending', 'delivered'];

export function createOrderRunner(
  rules: () => OrderRules,
  perform: PerformOrderTask,
  records: RecordStore<Order>,
  surroundings: Surroundings,
): OrderRunner {
  const kind = {
    lifecycle: new OrderLifecycle(rules),
    leaseMs: () => rules().config.leaseMs,
    perform,
    healthOf,
  };
  return new Runner(kind, records, surroundings)
    .on('committed', (change) => logChange(surroundings.log, change))
    .on('unrecorded', ({ subject }, { status: answer }, cause) =>
      surroundings.log.warn(logFields(subject, { answer, cause }), 'an answer is not recorded'),
    );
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

  const {
    status,
    progress,
    terms: { refusal },
  } = order;
  if (isDone) {
    log.info(
      logFields(order, { status, retryCount, supplier: progress.request?.supplier, refusal }),
      refusal ? 'order refused' : 'order finished',
    );
  } else if (history.at(-1)?.event === 'parked') {
    log.error(logFields(order, { status, retryCount, cause: record.parkedReason }), 'order parked');
  }
}

function logFields({ id: orderId, traceId, platform, outOrderId, account }: Order, more: object): object {
  return { traceId, orderId, platform, outOrderId, account, ...more };
}
