const SEPARATORS = /[\s\p{Cf},;，；、]+/u;
/** What spreadsheets and exports put around a number to keep it as text. */
const WRAPPING = /^=?["'`“‘]+|["'”’]+$/g;

/** The distinct values in text that was copied from a spreadsheet or a chat. */
export function splitPastedList(text: string): string[] {
  const values = text.split(SEPARATORS).map((value) => value.replace(WRAPPING, ''));
  return [...new Set(values)].filter(Boolean);
}
