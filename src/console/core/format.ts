import { formatMoney } from '../../lib/money.js';
import { session } from './api.js';
import { t } from './language.js';

let wallClock: Intl.DateTimeFormat | undefined;

/** In the service's zone, wherever the browser is. Swedish happens to write YYYY-MM-DD HH:mm:ss. */
export function formatTime(epochMs: number): string {
  wallClock ??= new Intl.DateTimeFormat('sv-SE', {
    timeZone: session().timezone,
    dateStyle: 'short',
    timeStyle: 'medium',
  });
  return wallClock.format(epochMs);
}

export function formatDay(epochMs: number): string {
  return formatTime(epochMs).slice(0, 10);
}

export function formatSpan(ms: number): string {
  const units: [size: number, name: string][] = [
    [86_400_000, t('d', '天')],
    [3_600_000, t('h', '小时')],
    [60_000, t('min', '分钟')],
    [1000, t('s', '秒')],
  ];
  const [size, name] = units.find(([unit]) => ms >= unit) ?? [1, t('ms', '毫秒')];
  return `${Math.max(0, Math.floor(ms / size))} ${name}`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en');
}

export function formatYuan(fen: number | null): string | null {
  return fen === null
    ? null
    : formatMoney(fen, (size) => (size / 100).toLocaleString('en', { minimumFractionDigits: 2 }));
}

export function formatAmount(fen: number | null): string {
  return formatYuan(fen) ?? t('unknown', '未知');
}
