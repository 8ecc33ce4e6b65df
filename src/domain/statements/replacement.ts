// Which statements a new one replaces, and when it looks too much like a slip to do so unasked.
import { isDeepStrictEqual } from 'node:util';
import type { Reason } from '../../lib/reasons/reason.js';
import { covers, type Days, type Statement } from './statement.js';

const LEAST_SHARE_KNOWN = 0.1;
const LEAST_LATER = 10;

/** Counts over a sample of a new statement's references. */
export interface Likeness {
  sampled: number;
  /** The books have them for this party on these days, or a statement that would be replaced lists them. */
  known: number;
  /** The books have them for another supplier or platform. */
  foreign: number;
  /** They happened more than a day after its last. */
  later: number;
}

export function replacedBy(statement: Statement, current: Statement[]): Statement[] {
  return current.filter((other) => covers(statement, other));
}

/** Why it cannot stand beside those that it does not replace. */
export function clashOf(statement: Statement, current: Statement[]): Reason | undefined {
  const { firstDay, lastDay } = statement;
  const other = current.find(
    (one) => !covers(statement, one) && one.firstDay <= lastDay && one.lastDay >= firstDay,
  );
  return other && { code: 'statement-overlaps', days: daysOf(other) };
}

/** Two quiet days may really have the same rows. */
export function repetitionIn(current: Statement[], statement: Statement): Reason | undefined {
  const twin = current.find((other) => !covers(statement, other) && isAlike(statement, other));
  if (!twin || statement.lineCount === 0) return undefined;
  return { code: 'statement-doubtful', findings: { code: 'statement-repeated', days: daysOf(twin) } };
}

/** The digest leaves out amounts, and format 1 kept no totals. */
function isAlike({ digest, totals }: Statement, other: Statement): boolean {
  return other.digest === digest && isDeepStrictEqual(other.totals ?? totals, totals);
}

export function doubtAboutFile(
  { party }: Statement,
  replaced: Statement[],
  { sampled, known, foreign, later }: Likeness,
): Reason | undefined {
  const lines = replaced.reduce((sum, { lineCount }) => sum + lineCount, 0);
  const isUnlike = sampled === 0 || known < sampled * LEAST_SHARE_KNOWN;
  const isForeign = foreign > Math.max(1, sampled / 2);
  const isEarly = later >= LEAST_LATER && later > sampled / 2;
  if (!isUnlike || (lines === 0 && !isForeign && !isEarly)) return undefined;
  const findings: Reason[] = [
    sampled === 0 ? { code: 'file-is-empty' } : { code: 'file-is-unlike', ...party, known, sampled },
  ];
  if (isForeign) findings.push({ code: 'file-is-foreign', side: party.side, foreign });
  if (isEarly) findings.push({ code: 'file-is-early', later });
  if (lines > 0) {
    const days = daysOf({ firstDay: replaced[0]?.firstDay ?? '', lastDay: replaced.at(-1)?.lastDay ?? '' });
    findings.push({ code: 'file-would-replace', days, lines });
  }
  return { code: 'statement-doubtful', findings };
}

export function daysOf({ firstDay, lastDay }: Days): Reason {
  return firstDay === lastDay ? { code: 'verbatim', text: firstDay } : { code: 'days', firstDay, lastDay };
}
