import { isInteger, parse, stringify } from 'lossless-json';

/** A bigint is written with all its digits. */
export function toJson(value: unknown): string {
  return stringify(value) ?? 'null';
}

/** An integer that a number cannot hold exactly becomes a bigint. */
export function fromJson(text: string): unknown {
  return parse(text, null, {
    parseNumber: (digits) =>
      isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits),
    // As JSON.parse does. Throwing would hold up every other message of the same pull.
    onDuplicateKey: ({ newValue }) => newValue,
  });
}
