const WIDE = '[\\p{Script=Han}\\u3001-\\u303f\\uff01-\\uff60]';
const ENDS_WIDE = new RegExp(`${WIDE} ?$`, 'u');
const STARTS_WIDE = new RegExp(`^ ?${WIDE}`, 'u');

/** A template leaves a space around a value, which is wrong where Chinese meets Chinese. A space within a part stays. */
export function joinChinese(parts: string[]): string {
  return parts.reduce(
    (text, part) =>
      ENDS_WIDE.test(text) && STARTS_WIDE.test(part)
        ? text.replace(/ $/, '') + part.replace(/^ /, '')
        : text + part,
    '',
  );
}
