import type { Config } from '../config/schema.js';
import type { Logger } from '../logging/logger.js';
import type { Engine } from '../retry/engine.js';
import type { Health } from '../retry/gate.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Change } from '../retry/record.js';
import { Runner, type SubjectKind, type Surroundings } from '../retry/runner.js';
import type { RecordStore } from '../store/record-store.js';
import { MessageLifecycle } from './lifecycle.js';
import type { Message, Outcome, PushTask } from './message.js';

export type MessageRunner = Runner<Message, PushTask, Outcome>;
export type MessageEngine = Engine<Message, PushTask, Outcome>;

export function createMessageRunner(
  config: () => Config,
  perform: SubjectKind<Message, PushTask, Outcome>['perform'],
  records: RecordStore<Message>,
  surroundings: Surroundings,
): MessageRunner {
  const kind = {
    lifecycle: new MessageLifecycle(() => config().apps),
    leaseMs: () => config().leaseMs,
    perform,
    healthOf,
  };
  return new Runner(kind, records, surroundings)
    .on('committed', (change) => logChange(surroundings.log, change))
    .on('unrecorded', ({ subject }, { status: answer }, cause) =>
      surroundings.log.warn(logFields(subject, { answer, cause }), 'an answer is not recorded'),
    );
}

function healthOf(outcome: Outcome | Interruption): Health {
  if (outcome.status === 'confirmed') return { verdict: 'up' };
  if (outcome.status !== 'failed') return {};
  const { message: cause, isAppDown, retryAfterMs: holdMs } = outcome;
  return { cause, holdMs, verdict: holdMs ? undefined : isAppDown ? 'failing' : 'up' };
}

/** Neither payloads nor an app's own words are logged: nothing says which parts of them are private. */
function logChange(log: Logger, { subject: message, record, history, isDone }: Change<Message>): void {
  const { attempts } = message.progress;
  for (const { event, answer } of history) {
    if (answer !== undefined && answer !== 'confirmed')
      log.warn(logFields(message, { attempts }), `${event}: ${answer}`);
  }
  if (isDone) log.info(logFields(message, { attempts }), `message ${message.ending ?? 'finished'}`);
  else if (history.at(-1)?.event === 'parked')
    log.error(logFields(message, { attempts, cause: record.parkedReason }), 'message parked');
}

function logFields({ id: messageId, from, to, topic, terms }: Message, more: object): object {
  return { traceId: terms.traceId, messageId, from, to, topic, ...more };
}
