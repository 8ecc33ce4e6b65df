/**
 * Puts into Chinese the English that is kept as plain text, as a call's message is: it may be ours, a module's or a
 * vendor's, and old rows hold it too. Only a whole text is matched, so what is not ours stays as it is.
 *
 * In a phrase, `{name}` is any text, which is kept, and `{name:phrase}` is any text, which is looked up in turn.
 */
export class Phrasebook {
  private patterns: [pattern: RegExp, chinese: string][] | undefined;

  constructor(readonly phrases: Record<string, string>) {}

  inChinese(text: string): string {
    this.patterns ??= Object.entries(this.phrases).map(([english, chinese]) => [patternOf(english), chinese]);
    for (const [pattern, chinese] of this.patterns) {
      const match = pattern.exec(text);
      if (!match) continue;
      return chinese.replace(GAP, (_, name: string, isPhrase?: string) => {
        const part = match.groups?.[name] ?? '';
        return isPhrase ? this.inChinese(part) : part;
      });
    }
    return text;
  }
}

export const GAP = /\{(\w+)(:phrase)?\}/g;

function patternOf(phrase: string): RegExp {
  return new RegExp(`^${phrase.replace(/[$()*+.?[\\\]^|]/g, '\\$&').replace(GAP, '(?<$1>.*?)')}$`, 's');
}
