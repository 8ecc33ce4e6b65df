/** Anything shorter turns up in ordinary text by chance, and guards nothing anyway. */
const SHORTEST_SECRET = 4;
const MAX_EXCERPT_LENGTH = 500;

export class Redactor {
  private readonly spellings: string[];

  constructor(secrets: readonly string[]) {
    const spellings = secrets.filter((secret) => secret.length >= SHORTEST_SECRET).flatMap(spellingsOf);
    this.spellings = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  }

  findsSecretIn(text: string): boolean {
    return this.spellings.some((spelling) => text.includes(spelling));
  }

  redact(text: string): string {
    return this.spellings.reduce((result, spelling) => result.replaceAll(spelling, '[secret]'), text);
  }

  /** A peer's words as one short printable line. Redaction comes first, or the cut could spare half a secret. */
  excerpt(text: string): string {
    const line = this.redact(text)
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .trim();
    const shortened = line.length > MAX_EXCERPT_LENGTH ? `${line.slice(0, MAX_EXCERPT_LENGTH)}…` : line;
    return shortened.toWellFormed();
  }
}

/** Peers quote an account back in their errors. */
export function maskAccountIn(text: string, account: string): string {
  return spellingsOf(account).reduce(
    (result, spelling) => result.replaceAll(spelling, () => maskAccount(account)),
    text,
  );
}

export function maskAccount(account: string): string {
  const masked =
    account.length >= 11
      ? `${account.slice(0, 3)}****${account.slice(-4)}`
      : `${account.slice(0, account.length > 3 ? 1 : 0)}****`;
  return masked.toWellFormed();
}

/** As it is, in a URL, in a form, and in JSON. */
function spellingsOf(text: string): string[] {
  const inForm = new URLSearchParams({ '': text }).toString().slice(1);
  return [...new Set([text, encodeURIComponent(text), inForm, JSON.stringify(text).slice(1, -1)])];
}
