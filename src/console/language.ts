const KEY = 'budan-language';

export const isChinese = (localStorage.getItem(KEY) ?? navigator.language).startsWith('zh');

/** Both languages stand side by side, so that neither can be forgotten. */
export function t(english: string, chinese: string): string {
  return isChinese ? chinese : english;
}

export function switchLanguage(): void {
  localStorage.setItem(KEY, isChinese ? 'en' : 'zh');
  location.reload();
}
