// Finds secrets that nobody listed, by what they are called.

/** Tested against a name's words, in lower case and joined by `_`. */
const SECRET_NAME = new RegExp(
  [
    /pass_?(word|wd|phrase|code)|secret(?!ar)|authorization|cookie|credential/,
    /(api|app|access|private|sign|signing|session|encryption)_?key$/,
    /(token|pwd)(_?\d+)?$|^tokens$|^pass$/,
    /(^|_)(auth|jwt|pin|otp|cvv|cvc|session_?id)\d*$/,
    /密码|密钥|卡密|口令/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** The start of a field in JSON, or in a form or a query. */
const FIELD_NAME = /"([^"\\]{1,64})"\s*:\s*|(?<![\w.-])([\w.-]{1,64})=/g;
const JSON_VALUE = /"([^"\\]*(?:\\.[^"\\]*)*)"|(\d+)/y;
const FORM_VALUE = /"([^"]*)"|([^&\s"]+)/y;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/@]+)@/g;
const COMMENTS_AND_STRINGS = /\/\*[^]*?\*\/|\/\/.*|(["'`])(?:\\.|(?!\1)[^\\])*\1/g;

export function looksSecret(name: string): boolean {
  const words = name.replace(/([a-z\d])([A-Z])/g, '$1_$2').replace(/[-.\s]/g, '_');
  return SECRET_NAME.test(words.toLowerCase());
}

/** The secrets inside a text, such as a URL or a body, each as it is written there: with its name, and alone. */
export function* secretsInText(
  text: string,
  isSecret: (name: string) => boolean,
): Generator<{ field: string; value: string }> {
  for (const [field, value = ''] of text.matchAll(URL_PASSWORD)) yield { field, value };
  for (const { 0: start, 1: jsonName, 2: formName, index } of text.matchAll(FIELD_NAME)) {
    if (!isSecret(jsonName ?? formName ?? '')) continue;
    const pattern = jsonName === undefined ? FORM_VALUE : JSON_VALUE;
    pattern.lastIndex = index + start.length;
    const [written, quoted, bare] = pattern.exec(text) ?? [];
    if (written) yield { field: start + written, value: quoted ?? bare ?? '' };
  }
}

/** By position. One that is destructured has none, and a function that is bound or minified has none worth reading. */
export function parameterNames(fn: (...args: never[]) => unknown): string[] {
  const source = Function.prototype.toString.call(fn).replace(COMMENTS_AND_STRINGS, '');
  const lone = /^(?:async\s+)?([\w$]+)\s*=>/.exec(source)?.[1];
  if (lone !== undefined) return [lone];

  let [list, depth] = ['', 0];
  for (const character of source.slice(source.indexOf('(') + 1)) {
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && --depth < 0) break;
    else if (depth === 0) list += character;
  }
  return list.split(',').map((parameter) => /^\s*([\w$]*)/.exec(parameter)?.[1] ?? '');
}
