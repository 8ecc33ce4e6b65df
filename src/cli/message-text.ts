import type { MessageView } from '../messages/view.js';
import type { MessageStory } from '../operations/messages.js';
import { formatDuration } from '../time/duration.js';
import { formatTime } from '../time/zoned-time.js';
import { formatTable } from './output.js';
import { formatStory } from './story-text.js';

export function formatMessageList(messages: MessageView[], zone: string): string {
  if (messages.length === 0) return 'No messages match.';
  return formatTable([
    ['SENT', 'ID', 'FROM', 'TO', 'TOPIC', 'STATE', 'ATTEMPTS', 'LAST ERROR'],
    ...messages.map(({ sentAt, id, from, to, instance, topic, state, attempts, lastError }) => [
      formatTime(sentAt, zone),
      id,
      from,
      instance === null ? to : `${to} on ${instance}`,
      topic,
      state,
      String(attempts),
      lastError?.slice(0, 80) ?? '',
    ]),
  ]);
}

export function formatMessage(
  { history, payloadJson, resultJson, ...view }: MessageStory,
  zone: string,
): string {
  const { id, from, to, call, parkedReason, nextAttemptAt } = view;
  const facts = {
    Message: `${id} from ${from} to ${to} (ours: ${view.deliveryId})`,
    Topic: view.topic,
    Instance: view.instance,
    Call:
      call &&
      `${call.operation}, ${call.direction === 'out' ? 'to' : 'from'} ${call.provider}, in ${formatDuration(call.durationMs)}`,
    Description: call?.description ?? null,
    State: view.state + (parkedReason === null ? '' : `: ${parkedReason}`),
    Attempts: String(view.attempts),
    [call ? 'Cap on retries' : 'Retries per send']: String(view.maxRetries ?? 'unlimited'),
    Due: nextAttemptAt === null ? null : formatTime(nextAttemptAt, zone),
    Trace: view.traceId,
    Payload: payloadJson,
    Result: resultJson,
  };
  return formatStory(
    facts,
    [{ at: view.sentAt, event: `${call ? 'recorded' : 'sent'} by ${from}` }, ...history],
    zone,
  );
}

/** The payload and the result are set in as they were sent, with every digit. */
export function formatMessageAsJson({ payloadJson, resultJson, ...story }: MessageStory): string {
  const rest = JSON.stringify(story, null, 2).slice(0, -2);
  return `${rest},\n  "payload": ${payloadJson},\n  "result": ${resultJson ?? 'null'}\n}`;
}
