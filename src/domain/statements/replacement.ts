// Which statements a new one replaces, and when it looks too much like a slip to do so unasked.
import type { Reason } from '../../lib/reasons/reason.js';
import { covers, type Days, type Statement } from './statement.js';

const LEAST_SHARE_KNOWN = 0.1;

/** Counts over a sample of a new statement's references. */
export interface Likeness {
  sampled: number;
  /** The books have them for this party on these days, or a statement that would be replaced lists them. */
  known: number;
  /** The books have them for another supplier or platform. */
  foreign: number;
}

export function replacedBy(statement: Statement, current: Statement[]): Statement[] {
  return current.filter((other) => covers(statement, other));
}

/** Why it cannot stand beside those that it does not replace. */
export function clashOf(statement: Statement, current: Statement[]): Reason | undefined {
  const { firstDay, lastDay, digest, lineCount } = statement;
  for (const other of current) {
    if (covers(statement, other)) continue;
    if (other.firstDay <= lastDay && other.lastDay >= firstDay)
      return { code: 'statement-overlaps', days: daysOf(other) };
    if (lineCount > 0 && other.digest === digest) return { code: 'statement-repeated', days: daysOf(other) };
  }
  return undefined;
}

export function doubtAboutFile(
  { party }: Statement,
  replaced: Statement[],
  { sampled, known, foreign }: Likeness,
): Reason | undefined {
  const lines = replaced.reduce((sum, { lineCount }) => sum + lineCount, 0);
  const isUnlike = sampled === 0 || known < sampled * LEAST_SHARE_KNOWN;
  const isForeign = foreign > Math.max(1, sampled / 2);
  if (!isUnlike || (lines === 0 && !isForeign)) return undefined;
  const findings: Reason[] = [
    sampled === 0 ? { code: 'file-is-empty' } : { code: 'file-is-unlike', ...party, known, sampled },
  ];
  if (isForeign) findings.push({ code: 'file-is-foreign', side: party.side, foreign });
  if (lines > 0) {
    const days = daysOf({ firstDay: replaced[0]?.firstDay ?? '', lastDay: replaced.at(-1)?.lastDay ?? '' });
    findings.push({ code: 'file-would-replace', days, lines });
  }
  return { code: 'statement-doubtful', findings };
}

export function daysOf({ firstDay, lastDay }: Days): Reason {
  return firstDay === lastDay ? { code: 'verbatim', text: firstDay } : { code: 'days', firstDay, lastDay };
}
