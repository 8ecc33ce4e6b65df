import type { JSX } from 'preact';
import type { HistoryView } from '../../domain/views/fields.js';
import type { Query } from '../core/api.js';
import { formatSpan, formatTime } from '../core/format.js';
import { actorName, phrase, sentence, t, word } from '../core/language.js';
import { orderWord } from '../core/order-words.js';
import { Badge, Card, toneOf } from './display.js';
import { Transcript } from './transcript.js';

interface Props {
  first: { at: number; text: string };
  history: HistoryView[];
  next: string | undefined;
  deliversCards?: boolean;
  /** What went well has since been undone, so nothing is green. */
  isUndone?: boolean;
}

export function Timeline({ first, history, next, ...manner }: Props): JSX.Element {
  return (
    <Card title={t('What happened', '处理经过')}>
      <ol class="timeline">
        <li class="plain">
          <time>{formatTime(first.at)}</time>
          <div>{first.text}</div>
        </li>
        {runsIn(history).map((run) => (
          <Step {...run} {...manner} />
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

function Step({
  entry,
  count,
  lastAt,
  deliversCards,
  isUndone,
}: Run & Pick<Props, 'deliversCards' | 'isUndone'>): JSX.Element {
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
  const ownTone = toneOf(answer ?? event);
  const tone = isUndone && ownTone === 'good' ? 'plain' : ownTone;
  return (
    <li class={tone}>
      <time>{formatTime(at)}</time>
      <div>
        {headlineOf(entry, deliversCards)}{' '}
        {answer && <Badge name={orderWord(answer, deliversCards)} tone={tone} />}
        {details.length > 0 && <small>{details.join(' · ')}</small>}
        {words && <q>{words}</q>}
        <Transcript entries={entry.transcript} />
      </div>
    </li>
  );
}

function headlineOf(entry: HistoryView, deliversCards = false): string {
  const { supplier = '', platform = '', actor = '', result: told = '', claim: said } = entry as Query;
  const [result, claim] = [word(told), said ? `: ${orderWord(said, deliversCards)}` : ''];
  const headlines: Record<string, string | undefined> = {
    send: deliversCards
      ? t(`Asked ${supplier} for cards`, `向 ${supplier} 取卡`)
      : t(`Sent to ${supplier}`, `向 ${supplier} 发起充值`),
    repeat: t(`Sent the same request to ${supplier} again`, `向 ${supplier} 重发同一请求`),
    query: t(`Asked ${supplier} for the result`, `向 ${supplier} 查询结果`),
    callback: t(`Told ${platform} "${result}"`, `通知 ${platform}“${result}”`),
    notification: t(`${supplier} notified us`, `收到 ${supplier} 的通知`) + claim,
    operator:
      t(`Operator ${actor}: `, `操作员 ${actor}：`) + (entry.actionCode ? sentence(entry.actionCode) : ''),
    statement:
      t(`${actor} applied the statement of ${supplier}`, `${actorName(actor)} 按 ${supplier} 的账单处理`) +
      claim,
    reversal: deliversCards
      ? t('The cards were taken back', '卡密被冲正')
      : t('The charge was taken back', '充值被冲正'),
    discrepancy: t('A discrepancy was found', '发现差异'),
  };
  return headlines[entry.event] ?? word(entry.event);
}
