import { Piscina } from 'piscina';
import { InputError, messageOf } from '../../lib/errors.js';
import { packageFile } from '../../lib/manifest.js';
import type { UnpackedSheet } from './worksheet-file.js';

/** Rows are dropped as soon as they are written, so a larger young generation would only take memory. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 1024 };

/** Each sheet becomes a file in `folder`. */
export async function unpackWorkbook(path: string, folder: string): Promise<UnpackedSheet[]> {
  const pool = new Piscina<{ path: string; folder: string }, UnpackedSheet[]>({
    filename: packageFile('dist/bin/workbook-thread.js').href,
    minThreads: 1,
    maxThreads: 1,
    atomics: 'disabled',
    resourceLimits: HEAP_LIMITS,
  });
  try {
    return await pool.run({ path, folder });
  } catch (error) {
    throw new InputError(`it cannot be read as an xlsx workbook: ${messageOf(error).slice(0, 200)}`);
  } finally {
    await pool.destroy();
  }
}
