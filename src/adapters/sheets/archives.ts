import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { crc32, createGunzip } from 'node:zlib';
import { openPromise, type Entry, type ZipFile } from 'yauzl';
import { messageOf } from '../../lib/errors.js';
import { InputError } from '../../lib/reasons/errors.js';

/** Also of what an archive holds. */
export const MAX_FILE_BYTES = 256 * 2 ** 20;
/** Folders, and what macOS, Windows and Office leave beside a file. */
const LITTER = /\/$|^__MACOSX\/|(?:^|\/)(?:\.[^/]*|~\$[^/]*|Thumbs\.db|desktop\.ini)$/i;

export interface ZipMember {
  /** Only its ASCII is sure to be right, since a zip need not say how its names are encoded. */
  name: string;
  /** As it claims. Reading fails as soon as it proves larger. */
  sizeBytes: number;
  read(): AsyncIterable<Buffer>;
}

export async function gunzip(path: string, target: string): Promise<void> {
  async function* bounded(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > MAX_FILE_BYTES) throw new InputError({ code: 'archive-too-large' });
      yield chunk;
    }
  }
  await pipeline(createReadStream(path), createGunzip(), bounded, createWriteStream(target)).catch(
    refuseAsDamaged,
  );
}

export async function withZip<Result>(
  path: string,
  use: (members: ZipMember[]) => Promise<Result>,
): Promise<Result> {
  const zip = await openPromise(path, { autoClose: false, decodeStrings: false }).catch(refuseAsDamaged);
  try {
    return await use(await membersOf(zip).catch(refuseAsDamaged));
  } finally {
    zip.close();
  }
}

export function isLitter({ name }: ZipMember): boolean {
  return LITTER.test(name);
}

export function sizeOf(members: ZipMember[]): number {
  return members.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
}

async function membersOf(zip: ZipFile): Promise<ZipMember[]> {
  const members: ZipMember[] = [];
  for await (const entry of zip.eachEntry()) {
    if (entry.isEncrypted()) throw new InputError({ code: 'archive-locked' });
    members.push({
      name: entry.fileNameRaw.toString(),
      sizeBytes: entry.uncompressedSize,
      read: () => contentOf(zip, entry),
    });
  }
  return members;
}

async function* contentOf(zip: ZipFile, entry: Entry): AsyncIterable<Buffer> {
  try {
    let checksum = 0;
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error('its checksum is wrong');
  } catch (error) {
    refuseAsDamaged(error);
  }
}

/** A full disk is not the archive's fault. */
function refuseAsDamaged(error: unknown): never {
  if (error instanceof InputError || (error as NodeJS.ErrnoException).syscall) throw error;
  throw new InputError({ code: 'archive-damaged', detail: messageOf(error).slice(0, 200) });
}
