// The texts that a description writes into a request, each under its name.
import type { Description, RequestDescription } from './schema.js';
import type { FieldTemplate } from './template.js';

/** A nested field is named by its path, as in `head.apiKey`. The URL's path has no name. */
export type NamedText = [name: string, text: string];

export function textsSentBy({ fields, headers }: Description, call: RequestDescription): NamedText[] {
  const [path = '', ...queryString] = call.path.split('?');
  return [
    ['', path],
    ...new URLSearchParams(queryString.join('?')),
    ...named('', [
      { ...fields, ...call.fields },
      { ...headers, ...call.headers },
    ]),
  ];
}

function named(path: string, template: FieldTemplate): NamedText[] {
  if (typeof template === 'string') return [[path, template]];
  if (Array.isArray(template)) return template.flatMap((item) => named(path, item));
  return Object.entries(template).flatMap(([name, member]) => named(path ? `${path}.${name}` : name, member));
}
