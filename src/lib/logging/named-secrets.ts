// Secrets that the configuration does not list, such as a module's, are known by the name that stands before them.

/** Most text has none of these, and is done with after this one test. */
const HINT =
  /key|token|secret|pass|pwd|sign|auth|cookie|credential|webhook|bearer|basic |密钥|密码|:\/\/[^\s/]*@/i;

const SECRET_WORD =
  /^(?:(?:api|app|access|secret|private|user|client|session|sign|md5|mch|partner)?key|\w*(?:token|secret|password|passwd|pwd)|pass|passphrase|sign|signature|auth|authorization|cookie|credential|webhook|密钥|密码)s?\d*$/;
/** A name that ends in one of these says something about a secret, and does not hold it. */
const HARMLESS_ENDING =
  /^(?:file|path|dir|sock|url|host|name|user|type|method|mode|version|count|length|time|at|in|ttl|expires|error|status|code)$/;

/** In a URL, a form, a header, JSON (also inside JSON), XML or what `console.log` prints. */
const NAME_AND_SEPARATOR =
  /(?:(?<=%26|%3F)|(?<![\w%-]))([\w-]{1,64}?|密钥|密码)(\\*["']?\s{0,3}(?:=>|[=:：]|%3D)\s{0,3}|(?<=<[\w-]+)>(?:<!\[CDATA\[)?|\\*["'],\s?(?=\\*["']))/gi;
const QUOTED_VALUE = /(?:\[\s?)?(\\*["'])(.*?)(?:(?<!\\)\1|$)/dmy;
const BARE_VALUE = /()(?:(?:Bearer|Basic|Token) )?((?:(?!%26|\]\]>)[^\s&"'<>\\])*[^\s&"'<>\\,;)}\]%])/diy;
const REST_OF_LINE = /()([^\r\n"']+)/dy;
const NO_VALUE = /^(?:null|undefined|true|false)?$|^\{|^\[secret/;

const WITHOUT_NAME = [
  /\b(?:Bearer|Basic) ((?=[\w.~+/-]*[\d=_]|[\w.~+/-]{20})[\w.~+/-]{8,}=*)/dg,
  /:\/\/[^\s/:@"]*:([^\s/"]+)@/dg,
];

/** A shorter value may be an ordinary word, which must stay wherever else it stands. */
export const SHORTEST_GUESSED_SECRET = 8;

export type Span = [start: number, end: number];

export function mayNameSecret(text: string): boolean {
  return HINT.test(text);
}

/** Such as `appKey`, `x-api-key` or `ACME_SECRET_2`, but not `monkey` or `TOKEN_FILE`. */
export function isSecretName(name: string): boolean {
  if (!mayNameSecret(name) || /\s/.test(name)) return false;
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[\s_.-]+/);
  const isHarmless = HARMLESS_ENDING.test(words.at(-1) ?? '') && !words.includes('webhook');
  return !isHarmless && words.some((word) => SECRET_WORD.test(word));
}

/** Where the text holds secrets, from left to right. */
export function findNamedSecrets(text: string): Span[] {
  if (!mayNameSecret(text)) return [];
  const spans = WITHOUT_NAME.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ indices }) => indices?.[1] as Span),
  );
  let searchedTo = 0;
  for (const { 0: whole, 1: name = '', 2: separator = '', index } of text.matchAll(NAME_AND_SEPARATOR)) {
    if (index < searchedTo || !isSecretName(name)) continue;
    const bare = /cookie/i.test(name) ? REST_OF_LINE : BARE_VALUE;
    const match =
      matchAt(QUOTED_VALUE, text, index + whole.length) ?? matchAt(bare, text, index + whole.length);
    const value = match?.[2] ?? '';
    if (NO_VALUE.test(value) || isProse(name, separator, value)) continue;
    const span = match?.indices?.[2] as Span;
    spans.push(span);
    searchedTo = span[1];
  }
  return spans.sort(([a], [b]) => a - b);
}

/** The values of variables with a secret's name, and the secrets within the others, such as a URL's. */
export function secretsInEnvironment(environment: Record<string, string | undefined>): string[] {
  return Object.entries(environment)
    .flatMap(([name, value = '']) => [
      // The shell keeps its working directory in these two.
      isSecretName(name) && !/^(?:OLD)?PWD$/.test(name) ? value.trim() : '',
      ...findNamedSecrets(value).map((span) => value.slice(...span)),
    ])
    .filter(({ length }) => length >= SHORTEST_GUESSED_SECRET);
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** "bad token: expired" is what an operator needs to read. */
function isProse(name: string, separator: string, value: string): boolean {
  return (
    /^(?:key|token|sign|signature|auth)$/i.test(name) &&
    /^[:：]/.test(separator) &&
    /^(?:[A-Za-z][a-z]{0,13}|\p{Script=Han}.*)\.?$/u.test(value)
  );
}
