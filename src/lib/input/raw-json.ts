import { parseTree, type Node } from 'jsonc-parser';
import { messageOf } from '../errors.js';
import { InputError } from '../reasons/errors.js';
import { parseJson, refuseDeepNesting } from './json.js';

const MAX_NESTING = 64;

/** A JSON value that we only pass on. It stays text, so nothing about it can change on the way. */
export class RawJson {
  constructor(
    private readonly source: string,
    private readonly node: Node,
  ) {}

  get text(): string {
    return textOf(this.node, this.source);
  }

  /** The same for two values that differ only in spacing, escapes or the order of their keys. */
  canonical(node = this.node): string {
    const parts = node.children?.map((child) => this.canonical(child));
    if (parts) return `${node.type}(${(node.type === 'object' ? parts.sort() : parts).join()})`;
    return node.type === 'string' ? JSON.stringify(node.value) : textOf(node, this.source);
  }
}

/** Reads a JSON object. The named members become `RawJson`; any other that is null counts as absent. */
export function parseJsonKeeping(source: string, rawNames: readonly string[]): Record<string, unknown> {
  refuseDeepNesting(source, MAX_NESTING);
  try {
    // The parser that knows where each value stands is a forgiving one.
    JSON.parse(source);
  } catch (error) {
    throw new InputError({
      code: 'not-json',
      cause: messageOf(error).replace(/, .* is not valid JSON$/s, ''),
    });
  }
  const root = parseTree(source);
  if (root?.type !== 'object') throw new InputError({ code: 'not-an-object' });

  const members = new Map<string, unknown>();
  for (const { children: [key, value] = [] } of root.children ?? []) {
    const name = String(key?.value);
    if (members.has(name)) throw new InputError(`${name.slice(0, 64)} is given twice`);
    if (value && rawNames.includes(name)) members.set(name, new RawJson(source, value));
    else if (value)
      members.set(
        name,
        value.type === 'string' ? value.value : (parseJson(textOf(value, source)) ?? undefined),
      );
  }
  return Object.fromEntries(members);
}

function textOf({ offset, length }: Node, source: string): string {
  return source.slice(offset, offset + length);
}
