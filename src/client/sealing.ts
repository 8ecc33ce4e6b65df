// What operators see of a call's arguments is redacted, so a re-push needs the real ones from elsewhere.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { BudanError, NeedsPersonError } from './errors.js';

const CIPHER = 'aes-256-gcm';
const FORMAT = 'v1';
/** Leaves room for the rest of a record within the service's 64 KiB. */
const MAX_SEALED_BYTES = 24_000;
/** More would not fit, and copying them would hold up the call. */
const MAX_OBJECTS = 20_000;
const COPYABLE_CLASSES =
  /^(Object|Array|Date|RegExp|Map|Set|Buffer|ArrayBuffer|(Big)?(Int|Uint|Float)\d+Array)$/;

/** The arguments as they are now, before the call can change them. Throws if a copy would not be the same. */
export function snapshotOf(args: unknown): Buffer {
  const className = foreignClassIn(args, new Set());
  if (className !== undefined)
    throw new BudanError(`an argument holds a ${className}; give \`save\` and \`restore\``);
  try {
    return serialize(args);
  } catch {
    // The error would quote the value.
    throw new BudanError('an argument holds a function, or something else that cannot be copied');
  }
}

/** Encrypts snapshots. The first secret seals, and any of them opens. */
export class Sealer {
  private readonly keys: Uint8Array[];

  constructor(secrets: readonly string[]) {
    this.keys = secrets.map(
      (secret) => new Uint8Array(hkdfSync('sha256', secret, '', 'budan recorded call', 32)),
    );
  }

  /** `label` ties the seal to its record, so that it cannot be opened as another call's. */
  seal(snapshot: Buffer, label: string): string {
    const packed = deflateRawSync(snapshot);
    if (packed.length > MAX_SEALED_BYTES)
      throw new BudanError(`the arguments take more than ${MAX_SEALED_BYTES} bytes when compressed`);
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.keys[0] ?? '', nonce).setAAD(Buffer.from(label));
    const text = Buffer.concat([cipher.update(packed), cipher.final()]);
    return [FORMAT, ...[nonce, text, cipher.getAuthTag()].map((part) => part.toString('base64url'))].join(
      '.',
    );
  }

  open(sealed: string, label: string): unknown {
    const part = (index: number): Buffer => Buffer.from(sealed.split('.')[index] ?? '', 'base64url');
    for (const key of this.keys) {
      try {
        const decipher = createDecipheriv(CIPHER, key, part(1), { authTagLength: 16 })
          .setAAD(Buffer.from(label))
          .setAuthTag(part(3));
        return deserialize(inflateRawSync(Buffer.concat([decipher.update(part(2)), decipher.final()])));
      } catch {
        continue;
      }
    }
    throw new NeedsPersonError(
      'its arguments were sealed under another token or secret; add that one to `sealingSecrets`',
    );
  }
}

function foreignClassIn(value: unknown, visited: Set<unknown>): string | undefined {
  if (typeof value !== 'object' || value === null || visited.has(value)) return undefined;
  if (visited.add(value).size > MAX_OBJECTS) throw new BudanError('the arguments are too large to keep');
  const name = (Object.getPrototypeOf(value) as object | null)?.constructor.name ?? 'Object';
  if (!COPYABLE_CLASSES.test(name)) return name;
  if (ArrayBuffer.isView(value)) return undefined;
  for (const member of Symbol.iterator in value ? (value as Iterable<unknown>) : Object.values(value)) {
    const found = foreignClassIn(member, visited);
    if (found !== undefined) return found;
  }
  return undefined;
}
