// A template is text with `{name}` in it. Filling one in only ever copies values: nothing in them is read.

const PLACEHOLDER = /\{([\p{L}_][\p{L}\d_.-]*\??)\}/gu;

/** Such as `{md5(body)}`, `{ account }`, an unclosed `{secret` or `md5({body})`. JSON has a quote after its brace. */
const MALFORMED = /\{\s*\p{L}[^{}]*\}?|\b(?:md5|sha\d+|base64)\(/giu;

/** A field of a request: a template, or in JSON also a list or a group of fields. */
export type FieldTemplate = string | FieldTemplate[] | { [name: string]: FieldTemplate };

export function namesIn(template: FieldTemplate): string[] {
  return textsIn(template).flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name));
}

export function malformedIn(template: FieldTemplate): string[] {
  return textsIn(template).flatMap((text) => fill(text, (name) => name).match(MALFORMED) ?? []);
}

export function textsIn(template: FieldTemplate): string[] {
  return typeof template === 'string' ? [template] : Object.values(template).flatMap(textsIn);
}

export function fill(template: string, valueOf: (name: string) => string): string {
  return template.replace(PLACEHOLDER, (_, name: string) => valueOf(name));
}
