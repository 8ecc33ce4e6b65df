import type { JSX } from 'preact';
import type { HistoryView } from '../../domain/views/fields.js';
import type { Query } from '../core/api.js';
import { formatSpan, formatTime } from '../core/format.js';
import { actorName, phrase, sentence, t, word } from '../core/language.js';
import { Badge, Card, toneOf } from './display.js';
import { Transcript } from './transcript.js';

interface Props {
  first: { at: number; text: string };
  history: HistoryView[];
  next: string | undefined;
}

export function Timeline({ first, history, next }: Props): JSX.Element {
  return (
    <Card title={t('What happened', '处理经过')}>
      <ol class="timeline">
        <li class="plain">
          <time>{formatTime(first.at)}</time>
          <div>{first.text}</div>
        </li>
        {runsIn(history).map((run) => (
          <Step {...run} />
        ))}
        {next && (
          <li class="next">
            <time>{t('Next', '下一步')}</time>
            <div>{next}</div>
          </li>
        )}
      </ol>
    </Card>
  );
}

interface Run {
  entry: HistoryView;
  count: number;
  lastAt: number;
}

/** Hundreds of queries with one answer read better as one line. */
function runsIn(history: HistoryView[]): Run[] {
  const gist = (entry: HistoryView): string => JSON.stringify({ ...entry, at: 0, durationMs: 0, version: 0 });
  const runs: Run[] = [];
  for (const entry of history) {
    const last = runs.at(-1);
    if (last && gist(last.entry) === gist(entry))
      Object.assign(last, { count: last.count + 1, lastAt: entry.at });
    else runs.push({ entry, count: 1, lastAt: entry.at });
  }
  return runs;
}

function Step({ entry, count, lastAt }: Run): JSX.Element {
  const { at, event, answer, message, messageCode, durationMs, isLate } = entry;
  const { reason, requestId, supplierOrderId, note } = entry as Query;
  const details = [
    reason && word(reason),
    event === 'send' && t(`request ${String(requestId)}`, `请求号 ${String(requestId)}`),
    entry.routingCode && sentence(entry.routingCode),
    supplierOrderId && t(`supplier's order ${supplierOrderId}`, `供应商单号 ${supplierOrderId}`),
    count > 1 && t(`${count} times, until ${formatTime(lastAt)}`, `共 ${count} 次，至 ${formatTime(lastAt)}`),
    count === 1 && durationMs !== undefined && formatSpan(Number(durationMs)),
    isLate && t('too late to count', '应答过晚，未采用'),
  ].filter(Boolean);
  const words = messageCode ? sentence(messageCode) : message ? phrase(message) : note;
  return (
    <li class={toneOf(answer ?? event)}>
      <time>{formatTime(at)}</time>
      <div>
        {headlineOf(entry)} {answer && <Badge name={answer} />}
        {details.length > 0 && <small>{details.join(' · ')}</small>}
        {words && <q>{words}</q>}
        <Transcript entries={entry.transcript} />
      </div>
    </li>
  );
}

function headlineOf(entry: HistoryView): string {
  const { supplier = '', platform = '', actor = '', result: told = '', claim: said } = entry as Query;
  const [result, claim] = [word(told), said ? `: ${word(said)}` : ''];
  const headlines: Record<string, string | undefined> = {
    send: t(`Sent to ${supplier}`, `向 ${supplier} 发起充值`),
    repeat: t(`Sent the same request to ${supplier} again`, `向 ${supplier} 重发同一请求`),
    query: t(`Asked ${supplier} for the result`, `向 ${supplier} 查询结果`),
    callback: t(`Told ${platform} "${result}"`, `通知 ${platform}“${result}”`),
    notification: t(`${supplier} notified us`, `收到 ${supplier} 的通知`) + claim,
    operator:
      t(`Operator ${actor}: `, `操作员 ${actor}：`) + (entry.actionCode ? sentence(entry.actionCode) : ''),
    statement:
      t(`${actor} applied the statement of ${supplier}`, `${actorName(actor)} 按 ${supplier} 的账单处理`) +
      claim,
    reversal: t('The charge was taken back', '充值被冲正'),
    discrepancy: t('A discrepancy was found', '发现差异'),
  };
  return headlines[entry.event] ?? word(entry.event);
}
