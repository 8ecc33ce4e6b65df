// A reason is a code with parameters. It is stored and compared as data, and put into words only for a reader.
import { formatDuration } from '../duration.js';
import { formatMoney } from '../money.js';
import { CHINESE } from './chinese.js';
import { ENGLISH, type ReasonCode } from './english.js';
import { isPhraseKind, phraseIn, type PhraseKind } from './phrases.js';
import { joinChinese } from './spacing.js';
import { termIn, type Language } from './terms.js';

/** `{name}` or `{name:format}`. */
export const PLACEHOLDER = /\{([\w-]+)(?::(\w+))?\}/g;

type Parameter<Placeholder extends string> = Placeholder extends `${infer Name}:${infer Format}`
  ? Record<
      Name,
      Format extends 'term' | PhraseKind ? string : Format extends 'reason' ? Nested | Nested[] : number
    >
  : Record<Placeholder, string>;

type ParametersIn<Text extends string> = Text extends `${string}{${infer Placeholder}}${infer Rest}`
  ? Parameter<Placeholder> & ParametersIn<Rest>
  : unknown;

/** A type cannot be derived from itself, so a reason within a reason is known only by its code. */
interface Nested {
  code: ReasonCode;
  [parameter: string]: unknown;
}

/** The compiler holds each code to the parameters that its English names. */
export type Reason = {
  [Code in ReasonCode]: { code: Code } & ParametersIn<(typeof ENGLISH)[Code]>;
}[ReasonCode];

/** `[[for a command|for the console]]`, which has a box or a button where a command has a flag. The second may be left out. */
const VARIANTS = /\[\[(.*?)(?:\|(.*?))?\]\]/g;

const CHINESE_UNITS: Record<string, string> = { d: '天', h: '小时', m: '分钟', s: '秒', ms: '毫秒' };

export function describeReason(reason: Nested, language: Language = 'en', namesFlags = true): string {
  const isChinese = language === 'zh';
  const fill = (placeholder: string): string =>
    placeholder.replace(PLACEHOLDER, (_, name: string, format: string | undefined = '') =>
      describeValue(reason[name], format, language, namesFlags),
    );
  const parts = (isChinese ? CHINESE : ENGLISH)[reason.code]
    .replace(VARIANTS, namesFlags ? '$1' : '$2')
    .split(/(\{[\w:-]+\})/)
    .map(fill);
  return isChinese ? joinChinese(parts) : parts.join('');
}

function describeValue(value: unknown, format: string, language: Language, namesFlags: boolean): string {
  const isChinese = language === 'zh';
  switch (format) {
    case 'reason':
      return ([value].flat() as Nested[])
        .map((part) => describeReason(part, language, namesFlags))
        .join(isChinese ? '；' : '; ');
    case 'term':
      return termIn(language, String(value));
    case 'yuan':
      return formatMoney(Number(value));
    case 'loss':
      return formatMoney(Math.abs(Number(value)));
    case 'duration':
      return formatDuration(Number(value)).replace(/[a-z]+$/, (unit) =>
        isChinese ? ` ${CHINESE_UNITS[unit] ?? unit}` : unit,
      );
    default:
      return isPhraseKind(format) ? phraseIn(language, format, String(value)) : String(value);
  }
}

/** How a report gives a reason: in English under `name`, and as data beside it. */
export function worded<Name extends string, Given extends Reason | null | undefined>(
  name: Name,
  reason: Given,
): Record<Name, string | Exclude<Given, Reason>> & Record<`${Name}Code`, Given> {
  return { [name]: reason && describeReason(reason), [`${name}Code`]: reason } as never;
}

/** JSON with the keys in order, so that equal reasons are equal in SQL too. */
export function reasonKey(reason: Reason): string {
  return JSON.stringify(reason, (_, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}
