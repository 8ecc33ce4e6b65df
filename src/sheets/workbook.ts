import { finished } from 'node:stream/promises';
import { Piscina } from 'piscina';
import { openPromise } from 'yauzl';
import { InputError, messageOf } from '../input/input-error.js';

const MAX_UNPACKED_MIB = 64;
const MAX_HEAP_MIB = 1024;

/** Resolves to a CSV file in `folder` for each sheet. */
export async function unpackWorkbook(path: string, folder: string): Promise<string[]> {
  try {
    await refuseIfTooLarge(path);
    return await onThread<string[]>('unpack', { path, folder });
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`it cannot be read as an xlsx workbook: ${messageOf(error).slice(0, 200)}`);
  }
}

/** `rowsJson` are pages of rows, as text, which is quicker to hand to a thread. */
export function packWorkbook(path: string, rowsJson: string[]): Promise<void> {
  return onThread('pack', { path, rowsJson });
}

async function refuseIfTooLarge(path: string): Promise<void> {
  const zip = await openPromise(path);
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    bytes += entry.uncompressedSize;
    if (bytes > MAX_UNPACKED_MIB * 2 ** 20)
      throw new InputError(`the workbook unpacks to more than ${MAX_UNPACKED_MIB} MiB; save it as CSV`);
    // Reading it is what holds an entry to the size that it claims.
    await finished((await zip.openReadStreamPromise(entry)).resume());
  }
}

async function onThread<Result>(name: string, task: object): Promise<Result> {
  const filename = new URL('workbook-thread.js', import.meta.url).href;
  const pool = new Piscina({
    filename,
    minThreads: 1,
    maxThreads: 1,
    atomics: 'disabled',
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MIB },
  });
  try {
    return (await pool.run(task, { name })) as Result;
  } finally {
    await pool.destroy();
  }
}
