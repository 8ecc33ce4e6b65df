import { appHealthOf, MessageLifecycle } from '../../domain/messages/lifecycle.js';
import type { DeliveryOutcome, Message, PushTask } from '../../domain/messages/message.js';
import type { Engine } from '../../engine/engine.js';
import type { Change } from '../../engine/records/record.js';
import type { SubjectKind } from '../../engine/runner.js';
import type { Logger } from '../../lib/logging/logger.js';
import { describeReason } from '../../lib/reasons/reason.js';
import type { Setup } from '../operations/context.js';

export type MessageEngine = Engine<Message, PushTask, DeliveryOutcome>;

export function messageKind(setup: () => Setup): SubjectKind<Message, PushTask, DeliveryOutcome> {
  return {
    lifecycle: new MessageLifecycle(() => setup().config.apps),
    leaseMs: () => setup().config.leaseMs,
    perform: (task, attempt) => setup().pool.run({ handler: 'push', activity: 'push', task }, attempt),
    ...{ canReroute: false, healthOf: appHealthOf, logChange, logFields },
  };
}

/** Neither payloads nor an app's own words are logged: nothing says which parts of them are private. */
function logChange(log: Logger, { subject: message, record, history, isDone }: Change<Message>): void {
  const { attempts } = message.progress;
  for (const { event, answer } of history) {
    if (answer !== undefined && answer !== 'confirmed')
      log.warn(logFields(message, { attempts }), `${event}: ${answer}`);
  }
  if (isDone) log.info(logFields(message, { attempts }), `message ${message.ending ?? 'finished'}`);
  else if (record.parkedReason && history.at(-1)?.event === 'parked')
    log.error(logFields(message, { attempts, cause: describeReason(record.parkedReason) }), 'message parked');
}

function logFields({ id: messageId, from, to, topic, terms }: Message, more: object): object {
  return { traceId: terms.traceId, messageId, from, to, topic, ...more };
}
