import type { ComparisonReport } from '../../domain/views/statements.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { formatAmount, formatCount, formatTime } from './format.js';
import { COLON, phrase, sentence, t, word } from './language.js';

export interface ReportInWords {
  tone: 'good' | 'warn' | 'bad';
  lines: string[];
}

interface Failure {
  error: string | null;
  errorCode?: Reason | null;
}

// Runs are kept across upgrades, so what a later release added is optional.
interface Balances {
  suppliers: ({ supplier: string; balanceFen: number | null; low: boolean } & Failure)[];
  comparisons?: { supplier: string; shortfallFen: number | null; notComparedCode: Reason | null }[];
}

interface Tokens {
  platforms: ({
    platform: string;
    asked: boolean;
    notAskedCode?: Reason;
    expiresAt: number | null;
  } & Failure)[];
}

interface Alerts {
  alerts: { state: string; text: string; textCode?: Reason }[];
}

const READERS: Record<string, ((report: never) => ReportInWords) | undefined> = {
  'retry-failed-orders': readRetries,
  'retry-messages': readRetries,
  'check-balances': readBalances,
  'renew-tokens': readTokens,
  'send-alerts': readAlerts,
  reconcile: readReconciliation,
};

const COUNTS: Record<string, string | undefined> = {
  messages: t('Messages removed', '清理消息'),
  historyRows: t('History entries removed', '清理历史记录'),
  jobRuns: t('Job runs removed', '清理运行记录'),
  statementLines: t('Statement lines removed', '清理账单明细'),
  matched: t('Matched', '一致'),
  applied: t('Settled', '已处理'),
  held: t('Held for a later file', '待后续账单'),
  differenceCount: t('Different', '差异'),
};

/** A job with no reader of its own has its counts shown. */
export function readReport(job: string, report: object): ReportInWords {
  return READERS[job]?.(report as never) ?? { tone: 'good', lines: [countsIn(report)] };
}

function countsIn(report: object): string {
  return Object.entries(report)
    .flatMap(([name, value]) =>
      typeof value === 'number' ? `${COUNTS[name] ?? word(name)} ${formatCount(value)}` : [],
    )
    .join(' · ');
}

function readRetries(report: { parked: number; notFound?: string[] }): ReportInWords {
  const missing = report.notFound ? [t('Not found: ', '未找到：') + report.notFound.join(', ')] : [];
  return {
    tone: report.parked + missing.length > 0 ? 'warn' : 'good',
    lines: [countsIn(report), ...missing],
  };
}

function readReconciliation(report: ComparisonReport): ReportInWords {
  return { tone: report.differenceCount > 0 ? 'warn' : 'good', lines: [countsIn(report)] };
}

function readBalances({ suppliers, comparisons = [] }: Balances): ReportInWords {
  const lines = suppliers.map(({ supplier, balanceFen, low, ...failure }) => {
    const cause = causeOf(failure);
    if (cause !== null)
      return t(
        `${supplier}: the balance could not be checked: ${cause}`,
        `${supplier}：余额查询失败：${cause}`,
      );
    const { shortfallFen, notComparedCode } = comparisons.find((one) => one.supplier === supplier) ?? {};
    const [balance, missing] = [formatAmount(balanceFen), formatAmount(shortfallFen ?? 0)];
    return [
      t(`${supplier}: ${balance}`, `${supplier}：余额 ${balance}`),
      low && t('the balance is low', '余额不足'),
      shortfallFen && t(`${missing} left the account with no order`, `${missing} 的支出没有对应订单`),
      notComparedCode && t('not compared with orders: ', '未与订单核对：') + sentence(notComparedCode),
    ]
      .filter(Boolean)
      .join(t('; ', '；'));
  });
  const isWorrying = suppliers.some(({ low }) => low) || comparisons.some(({ shortfallFen }) => shortfallFen);
  return {
    tone: hasFailed(suppliers) ? 'bad' : isWorrying ? 'warn' : 'good',
    lines: orElse(lines, t('No supplier can tell its balance.', '没有支持查询余额的供应商。')),
  };
}

function readTokens({ platforms }: Tokens): ReportInWords {
  const lines = platforms.map(({ platform, asked, notAskedCode, expiresAt, ...failure }) => {
    const cause = causeOf(failure);
    if (cause !== null)
      return t(`${platform}: the token was not renewed: ${cause}`, `${platform}：令牌未能刷新：${cause}`);
    const outcome = asked
      ? t('the token was renewed', '令牌已刷新')
      : t('no renewal was asked for', '未发起刷新') +
        (notAskedCode ? t(', since ', '，因为') + sentence(notAskedCode) : '');
    const end = expiresAt === null ? '' : t('; it expires at ', '；到期时间 ') + formatTime(expiresAt);
    return platform + COLON + outcome + end;
  });
  return {
    tone: hasFailed(platforms) ? 'bad' : 'good',
    lines: orElse(lines, t('No platform has an access token.', '没有使用访问令牌的平台。')),
  };
}

function readAlerts({ alerts }: Alerts): ReportInWords {
  const lines = alerts.map(({ state, text, textCode }) => {
    const cause = textCode ?? { code: 'verbatim', text };
    return sentence(state === 'resolved' ? { code: 'alert-resolved', cause } : cause);
  });
  return {
    tone: alerts.some(({ state }) => state === 'firing') ? 'warn' : 'good',
    lines: orElse(lines, t('No alert was due.', '没有需要发送的告警。')),
  };
}

export function causeOf({ error, errorCode }: Partial<Failure>): string | null {
  if (errorCode) return sentence(errorCode);
  return typeof error === 'string' ? phrase(error) : null;
}

function hasFailed(findings: Failure[]): boolean {
  return findings.some(({ error }) => error !== null);
}

function orElse(lines: string[], nothing: string): string[] {
  return lines.length > 0 ? lines : [nothing];
}
