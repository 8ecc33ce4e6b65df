import type { JSX } from 'preact';
import type { HistoryEntry } from '../../store/history.js';
import { formatSpan, formatTime } from '../format.js';
import { t } from '../language.js';
import { sentence, word } from '../words.js';
import { Badge, Card, toneOf } from './display.js';

interface Props {
  first: { at: number; text: string };
  history: HistoryEntry[];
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
  entry: HistoryEntry;
  count: number;
  lastAt: number;
}

/** Hundreds of queries with one answer read better as one line. */
function runsIn(history: HistoryEntry[]): Run[] {
  const gist = (entry: HistoryEntry): string =>
    JSON.stringify({ ...entry, at: 0, durationMs: 0, version: 0 });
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
  const { at, event, answer, message, durationMs, reason, requestId, supplierOrderId, note, isLate } = entry;
  const details = [
    reason && word(String(reason)),
    event === 'send' && t(`request ${String(requestId)}`, `请求号 ${String(requestId)}`),
    supplierOrderId &&
      t(`supplier's order ${String(supplierOrderId)}`, `供应商单号 ${String(supplierOrderId)}`),
    count > 1 && t(`${count} times, until ${formatTime(lastAt)}`, `共 ${count} 次，至 ${formatTime(lastAt)}`),
    count === 1 && durationMs !== undefined && formatSpan(Number(durationMs)),
    isLate && t('too late to count', '应答过晚，未采用'),
  ].filter(Boolean);
  const words = answer === undefined && message ? sentence(message) : (message ?? note);
  return (
    <li class={toneOf(answer ?? event)}>
      <time>{formatTime(at)}</time>
      <div>
        {headlineOf(entry)} {answer && <Badge name={answer} />}
        {details.length > 0 && <small>{details.join(' · ')}</small>}
        {words && <q>{words}</q>}
      </div>
    </li>
  );
}

function headlineOf(entry: HistoryEntry): string {
  const [supplier, platform, actor] = [String(entry.supplier), String(entry.platform), String(entry.actor)];
  const result = word(String(entry.result));
  const claim = entry.claim ? `: ${word(String(entry.claim))}` : '';
  const headlines: Record<string, string | undefined> = {
    send: t(`Sent to ${supplier}`, `向 ${supplier} 发起充值`),
    repeat: t(`Sent the same request to ${supplier} again`, `向 ${supplier} 重发同一请求`),
    query: t(`Asked ${supplier} for the result`, `向 ${supplier} 查询结果`),
    callback: t(`Told ${platform} "${result}"`, `通知 ${platform}“${result}”`),
    notification: t(`${supplier} notified us`, `收到 ${supplier} 的通知`) + claim,
    operator: t(`Operator ${actor}: `, `操作员 ${actor}：`) + sentence(String(entry.action)),
    statement:
      t(`${actor} applied the statement of ${supplier}`, `${actor} 按 ${supplier} 的账单处理`) + claim,
    discrepancy: t('A discrepancy was found', '发现差异'),
    delivery: t('Delivery', '投递'),
    call: t('The original call', '首次调用'),
  };
  return headlines[entry.event] ?? word(entry.event);
}
