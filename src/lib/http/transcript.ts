import type { Redactor } from '../logging/redaction.js';

const MAX_LENGTH = 4000;

/** One request and what came of it, as a person who sets up a vendor needs to see them. */
export interface TranscriptEntry {
  request: string;
  signedText?: string;
  signature?: string;
  answer: string;
}

/** The signature stays, since it is what a person compares with the vendor's own. */
export function withoutSecrets(entry: TranscriptEntry, redactor: Redactor): TranscriptEntry {
  const shown = (text: string): string => redactor.redact(text).slice(0, MAX_LENGTH).toWellFormed();
  const { request, signedText, signature, answer } = entry;
  return {
    request: shown(request),
    signedText: signedText && shown(signedText),
    signature,
    answer: shown(answer),
  };
}
