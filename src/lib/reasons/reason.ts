// A reason is a code with parameters. It is stored and compared as data, and put into words only for a reader.
import { formatDuration } from '../duration.js';
import { formatMoney } from '../money.js';
import { CHINESE } from './chinese.js';
import { ENGLISH, type ReasonCode } from './english.js';
import { termIn, type Language } from './terms.js';

/** `{name}` or `{name:format}`. */
export const PLACEHOLDER = /\{([\w-]+)(?::(\w+))?\}/g;

type Parameter<Placeholder extends string> = Placeholder extends `${infer Name}:${infer Format}`
  ? Record<Name, Format extends 'term' ? string : Format extends 'reason' ? Nested | Nested[] : number>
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

/** The console has a box to tick where a command has a flag, so only a command `namesFlags`. */
export function describeReason(reason: Nested, language: Language = 'en', namesFlags = false): string {
  const isChinese = language === 'zh';
  return (isChinese ? CHINESE : ENGLISH)[reason.code].replace(
    PLACEHOLDER,
    (_, name: string, format?: string) => {
      const value = reason[name];
      switch (format) {
        case 'reason':
          return ([value].flat() as Nested[])
            .map((part) => describeReason(part, language))
            .join(isChinese ? '；' : '; ');
        case 'term':
          return termIn(language, String(value));
        case 'yuan':
          return formatMoney(Number(value));
        case 'duration':
          return formatDuration(Number(value));
        case 'flag':
        case 'command':
          return namesFlags ? `（${format === 'flag' ? '--' : 'orders '}${name}）` : '';
        default:
          return String(value);
      }
    },
  );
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
