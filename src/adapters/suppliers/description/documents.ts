// What a vendor sends, as nested fields that a dotted path leads into.
import { stringify } from 'lossless-json';
import { SaxesParser } from 'saxes';
import { readParameters, readText, type InboundRequest } from '../../../lib/http/inbound.js';
import { numberAsText } from '../../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../../lib/input/json.js';

export const FORMATS = ['json', 'xml', 'form'] as const;
export type Format = (typeof FORMATS)[number];

const PARSERS: Record<Format, (text: string) => unknown> = {
  json: parseJsonOrUndefined,
  xml: parseXml,
  form: (text) => Object.fromEntries(new URLSearchParams(text.trim())),
};

/** Undefined if the text is not in that format. */
export function parseDocument(text: string, format: Format): unknown {
  return PARSERS[format](text);
}

/** The fields of a form, a query string or JSON. Those of JSON keep their types, which a signature may cover. */
export function readFields(request: InboundRequest, charset?: string): Record<string, unknown> {
  const document = parseJsonOrUndefined(readText(request, charset));
  return typeof document === 'object' && document !== null
    ? { ...document }
    : readParameters(request, charset);
}

/** The value at a path such as `data.0.state`, so that numbers and their strings are alike. */
export function textAt(document: unknown, path: string): string | undefined {
  return asText(valueAt(document, path));
}

export function valueAt(document: unknown, path: string): unknown {
  return path.split('.').reduce(memberOf, document);
}

/** A group of fields is its compact JSON. */
export function asText(value: unknown): string | undefined {
  const text = numberAsText(value);
  return typeof text === 'string' ? text : text === null ? undefined : stringify(text);
}

function memberOf(parent: unknown, name: string): unknown {
  // Many vendors put JSON into a string.
  const group = typeof parent === 'string' ? parseJsonOrUndefined(parent) : parent;
  const has = typeof group === 'object' && group !== null && Object.hasOwn(group, name);
  return has ? (group as Record<string, unknown>)[name] : undefined;
}

interface Element {
  members: [name: string, value: unknown][];
  text: string;
}

/** The members of the root element. Attributes count as members, and a repeated name makes a list. */
function parseXml(text: string): unknown {
  const top: Element = { members: [], text: '' };
  const open = [top];
  const addText = (part: string): unknown => ((open.at(-1) ?? top).text += part);
  const parser = new SaxesParser();
  parser.on('opentag', ({ attributes }) => open.push({ members: Object.entries(attributes), text: '' }));
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', ({ name }) => {
    const element = open.pop() ?? top;
    open.at(-1)?.members.push([name, valueOf(element)]);
  });
  try {
    parser.write(text.trim()).close();
  } catch {
    return undefined;
  }
  return top.members[0]?.[1];
}

function valueOf({ members, text }: Element): unknown {
  if (members.length === 0 || text.trim() !== '') return text.trim();
  const byName = new Map<string, unknown[]>();
  for (const [name, value] of members) byName.set(name, [...(byName.get(name) ?? []), value]);
  return Object.fromEntries(
    [...byName].map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );
}
