import { phraseIn } from '../../lib/reasons/phrases.js';
import { describeReason, type Reason } from '../../lib/reasons/reason.js';
import { joinChinese } from '../../lib/reasons/spacing.js';
import { labelOf } from '../../lib/reasons/terms.js';

const KEY = 'budan-language';

export const isChinese = (localStorage.getItem(KEY) ?? navigator.language).startsWith('zh');

export const LANGUAGE = isChinese ? 'zh' : 'en';

/** Both languages stand side by side, so that neither can be forgotten. */
export function t(english: string, chinese: string): string {
  return isChinese ? chinese : english;
}

/** For a template whose values may be Chinese themselves. */
export function zh(texts: TemplateStringsArray, ...values: string[]): string {
  return joinChinese(texts.flatMap((text, index) => [text, values[index] ?? '']));
}

export const COLON = t(': ', '：');

export function switchLanguage(): void {
  localStorage.setItem(KEY, isChinese ? 'en' : 'zh');
  location.reload();
}

export function word(name: string): string {
  return labelOf(name, LANGUAGE);
}

export function sentence(reason: Reason): string {
  return describeReason(reason, LANGUAGE, false);
}

/** For how a call ended. A vendor's words stay as they are. */
export function phrase(text: string): string {
  return phraseIn(LANGUAGE, 'phrase', text);
}

export function actorName(actor: string): string {
  return phraseIn(LANGUAGE, 'actor', actor);
}
