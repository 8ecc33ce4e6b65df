import type { Config } from '../../adapters/settings/schema.js';
import type { HistoryView } from '../../domain/views/fields.js';
import { formatDuration } from '../../lib/duration.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { formatTime } from '../../lib/time/zoned-time.js';
import { formatTable, say } from './output.js';

const TO_THE_MILLISECOND = 'YYYY-MM-DD HH:mm:ss.SSS';

/** What is known of an order or a message, then what happened to it. A fact that is null is left out. */
export function formatDetails(
  facts: Record<string, string | null>,
  history: HistoryView[],
  config: Config,
): string {
  const rows = Object.entries(facts).flatMap(([name, value]) => (value === null ? [] : [[name, value]]));
  const timeline = history.flatMap((entry) => [
    formatTable([[formatTime(entry.at, config.timezone, TO_THE_MILLISECOND), describeEvent(entry, config)]]),
    ...(entry.transcript?.length ? [formatTranscript(entry.transcript)] : []),
  ]);
  return [formatTable(rows), '', `Timeline (${config.timezone})`, ...timeline].join('\n');
}

/** A line break in a signed text is written out, since it is part of what was signed. */
export function formatTranscript(transcript: TranscriptEntry[]): string {
  const marked = (mark: string, text: string): string[][] =>
    text.split(/\r?\n/).map((line, index) => ['', index === 0 ? mark : '', line]);
  return formatTable(
    transcript.flatMap(({ request, signedText, signature, answer }) => [
      ...marked('sent', request),
      ...(signedText === undefined
        ? []
        : marked('signed text', signedText.replaceAll('\r', '\\r').replaceAll('\n', '\\n'))),
      ...(signature === undefined ? [] : marked('signature', signature)),
      ...marked('answer', answer),
    ]),
  );
}

function describeEvent(entry: HistoryView, config: Config): string {
  const field = (name: string): string => String((entry as Record<string, unknown>)[name]);
  const optional = (name: string, describe: (value: string) => string): string =>
    entry[name] === undefined ? '' : describe(field(name));

  const { actionCode: action, routingCode: routing, actor = '' } = entry;
  const actions: Partial<Record<string, string>> = {
    send: `sent request ${field('requestId')} to ${field('supplier')}${routing ? ` (${say(routing, config)})` : ''}`,
    reversal: `the charge was taken back${optional('supplier', (supplier) => ` by ${supplier}`)}`,
    repeat: `sent the same request to ${field('supplier')} again`,
    query: `asked ${field('supplier')}${actor && ` for ${actor}`}`,
    callback: `told ${field('platform')} "${field('result')}"`,
    notification: `notified by ${field('supplier')}${optional('claim', (claim) => ` that it is ${claim}`)}`,
    statement: `the statement of ${field('supplier')} says ${field('claim')}; applied by ${field('actor')}`,
    operator: `${action ? say({ code: 'by-person', action, actor }, config) : ''}${optional('note', (note) => `: ${note}`)}`,
  };
  return [
    actions[entry.event] ?? entry.event,
    optional('sentAt', (at) => ` at ${formatTime(Number(at), config.timezone, TO_THE_MILLISECOND)}`),
    optional('answer', (answer) => ` → ${answer}`),
    optional('reason', (reason) => ` (${reason})`),
    optional('durationMs', (ms) => ` in ${formatDuration(Number(ms))}`),
    optional('supplierOrderId', (id) => `, supplier's order ${id}`),
    optional('isLate', () => ', too late to count'),
    optional('message', (message) => `: ${entry.messageCode ? say(entry.messageCode, config) : message}`),
  ].join('');
}
