import type { Config } from '../../adapters/settings/schema.js';
import type { MessageDetails, MessageView } from '../../domain/views/messages.js';
import { formatDuration } from '../../lib/duration.js';
import { formatTime, timeFormatter } from '../../lib/time/zoned-time.js';
import { formatDetails } from './details-text.js';
import { formatTable, say } from './output.js';

export function formatMessageList(messages: MessageView[], zone: string): string {
  if (messages.length === 0) return 'No messages match.';
  const time = timeFormatter(zone);
  return formatTable([
    ['SENT', 'ID', 'FROM', 'TO', 'TOPIC', 'STATE', 'ATTEMPTS', 'LAST ERROR'],
    ...messages.map(({ sentAt, id, from, to, instance, topic, state, attempts, lastError }) => [
      time(sentAt),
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
  { history, payloadJson, resultJson, ...view }: MessageDetails,
  config: Config,
): string {
  const { id, from, to, call, parkedReasonCode, nextAttemptAt } = view;
  const facts = {
    Message: `${id} from ${from} to ${to} (ours: ${view.deliveryId})`,
    Topic: view.topic,
    Instance: view.instance,
    Call:
      call &&
      `${call.operation}, ${call.direction === 'out' ? 'to' : 'from'} ${call.provider}, in ${formatDuration(call.durationMs)}`,
    Description: call?.description ?? null,
    State: view.state + (parkedReasonCode ? `: ${say(parkedReasonCode, config)}` : ''),
    Attempts: String(view.attempts),
    [call ? 'Cap on retries' : 'Retries per send']: String(view.maxRetries ?? 'unlimited'),
    Due: nextAttemptAt === null ? null : formatTime(nextAttemptAt, config.timezone),
    Trace: view.traceId,
    Payload: payloadJson,
    Result: resultJson,
  };
  return formatDetails(
    facts,
    [{ at: view.sentAt, event: `${call ? 'recorded' : 'sent'} by ${from}` }, ...history],
    config,
  );
}

/** The payload and the result are set in as they were sent, with every digit. */
export function formatMessageAsJson({ payloadJson, resultJson, ...details }: MessageDetails): string {
  const rest = JSON.stringify(details, null, 2).slice(0, -2);
  return `${rest},\n  "payload": ${payloadJson},\n  "result": ${resultJson ?? 'null'}\n}`;
}
