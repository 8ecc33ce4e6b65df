import { findNamedSecrets, mayNameSecret, SHORTEST_GUESSED_SECRET } from './named-secrets.js';

export const HIDDEN = '[secret]';
/** Anything shorter turns up in ordinary text by chance, and guards nothing anyway. */
export const SHORTEST_SECRET = 4;
const MAX_EXCERPT_LENGTH = 500;
/** Bounds the search for repeats in a long text. */
const MOST_SECRETS_IN_TEXT = 20;
/** Each line of the log is searched for every secret, so those that were long since replaced are let go. */
const MOST_SHORT_LIVED_SECRETS = 256;

/** Removes the secrets that it was given, and whatever a text itself names as one. */
export class Redactor {
  private readonly lasting = new Set<string>();
  /** The one that was added longest ago comes first. */
  private readonly shortLived = new Set<string>();
  private spellings: string[] = [];

  constructor(secrets: readonly string[]) {
    this.add(secrets);
  }

  add(secrets: readonly string[]): void {
    for (const secret of secrets) this.lasting.add(secret);
    this.respell();
  }

  /** For tokens that are renewed. Add them again whenever they are used, which is quick. */
  addShortLived(secrets: readonly string[]): void {
    for (const secret of secrets) {
      if (this.shortLived.has(secret)) continue;
      this.shortLived.add(secret);
      const [oldest = ''] = this.shortLived;
      if (this.shortLived.size > MOST_SHORT_LIVED_SECRETS) this.shortLived.delete(oldest);
      this.respell();
    }
  }

  mayFindSecretIn(text: string): boolean {
    return mayNameSecret(text) || this.spellings.some((spelling) => text.includes(spelling));
  }

  redact(text: string): string {
    return withoutNamedSecrets(without(this.spellings, text));
  }

  /** A peer's words as one short printable line. Redaction comes first, or the cut could spare half a secret. */
  excerpt(text: string): string {
    const line = this.redact(text)
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .trim();
    const shortened = line.length > MAX_EXCERPT_LENGTH ? `${line.slice(0, MAX_EXCERPT_LENGTH)}…` : line;
    return shortened.toWellFormed();
  }

  private respell(): void {
    const secrets = [...this.lasting, ...this.shortLived].filter(({ length }) => length >= SHORTEST_SECRET);
    this.spellings = [...new Set(secrets.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  }
}

function withoutNamedSecrets(text: string): string {
  const spans = findNamedSecrets(text);
  if (spans.length === 0) return text;
  const kept: string[] = [];
  let from = 0;
  for (const [start, end] of spans) {
    if (start >= from) kept.push(text.slice(from, start));
    from = Math.max(from, end);
  }
  // The same text may quote a secret again, without its name.
  const secrets = spans
    .slice(0, MOST_SECRETS_IN_TEXT)
    .map((span) => text.slice(...span))
    .filter(({ length }) => length >= SHORTEST_GUESSED_SECRET);
  return without(secrets, [...kept, text.slice(from)].join(HIDDEN));
}

function without(secrets: string[], text: string): string {
  return secrets.reduce((result, secret) => result.replaceAll(secret, HIDDEN), text);
}

/** Peers quote an account back in their errors. */
export function maskAccountIn(text: string, account: string): string {
  return spellingsOf(account).reduce(
    (result, spelling) => result.replaceAll(spelling, () => maskAccount(account)),
    text,
  );
}

/** For a text in which it is not known where the account stands. One that is run together with other digits stays. */
export function maskPhoneNumbers(text: string): string {
  return text.replace(/(?<!\d)1[3-9]\d{9}(?!\d)/g, maskAccount);
}

export function maskAccount(account: string): string {
  const masked =
    account.length >= 11
      ? `${account.slice(0, 3)}****${account.slice(-4)}`
      : `${account.slice(0, account.length > 3 ? 1 : 0)}****`;
  return masked.toWellFormed();
}

/** As it is, in a URL, in a form, and in JSON. */
export function spellingsOf(text: string): string[] {
  const inForm = new URLSearchParams({ '': text }).toString().slice(1);
  return [...new Set([text, encodeURIComponent(text), inForm, JSON.stringify(text).slice(1, -1)])];
}
