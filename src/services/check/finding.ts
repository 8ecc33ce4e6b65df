import type { Finding } from '../../domain/views/check.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';

export type Verdict = [status: Finding['status'], cause: Reason, transcript?: TranscriptEntry[]];

export function findingOf(
  about: Pick<Finding, 'subject' | 'name'>,
  [status, cause, transcript]: Verdict,
): Finding {
  return { ...about, status, ...worded('message', cause), transcript };
}

export function isOk(findings: Finding[]): boolean {
  return findings.every(({ status }) => status !== 'failed');
}
