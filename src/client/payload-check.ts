import { BudanError } from './errors.js';

/** The tags of the objects that JSON writes out in full. */
const WRITABLE_TAGS = /^(Object|Array|String|Boolean)$/;

/** Throws if the payload would arrive with something missing or changed, and says where. */
export function checkPayload(value: unknown, path = 'payload', ancestors: unknown[] = []): void {
  const refuse = (what: string): never => {
    throw new BudanError(`${path} ${what}, which JSON cannot carry; send it as plain data`);
  };
  if (ancestors.includes(value)) refuse('refers to itself');
  const written = writtenFormOf(value);
  if (written === null && tagOf(value) === 'Date') refuse('is an invalid date');
  const loss = lossIn(written);
  if (loss !== undefined) refuse(`is ${loss}`);
  if (typeof written !== 'object' || written === null) return;

  const within = [...ancestors, value];
  if (Array.isArray(written)) {
    for (const [index, item] of written.entries()) checkPayload(item, `${path}[${index}]`, within);
    return;
  }
  // A field that is undefined is left out, and so reads the same on arrival.
  for (const [name, member] of Object.entries(written))
    if (member !== undefined) checkPayload(member, `${path}.${name}`, within);
}

function writtenFormOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (tagOf(value) === 'Number') return Number(value);
  const { toJSON } = value as { toJSON?: () => unknown };
  return typeof toJSON === 'function' ? toJSON.call(value) : value;
}

function lossIn(value: unknown): string | undefined {
  if (value === undefined || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
  if (!WRITABLE_TAGS.test(tagOf(value))) return `of the class ${tagOf(value)}`;

  const prototypes = ownPrototypesOf(value);
  const hasGetters = prototypes.some((prototype) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).some(([, member]) => 'get' in member),
  );
  const hidesAll = prototypes.length > 0 && Object.keys(value).length === 0;
  return hasGetters || hidesAll ? 'an object with getters or private fields' : undefined;
}

/** All but `Object.prototype`. */
function ownPrototypesOf(value: object): object[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype && Object.getPrototypeOf(prototype) ? [prototype, ...ownPrototypesOf(prototype)] : [];
}

/** Unlike `instanceof`, it holds for an object from another realm. */
function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}
