import { Piscina } from 'piscina';
import { InputError, messageOf } from '../../lib/errors.js';
import { packageFile } from '../../lib/manifest.js';

const MAX_HEAP_MIB = 1024;

/** Resolves to a `WorksheetFile`'s path in `folder` for each sheet. */
export async function unpackWorkbook(path: string, folder: string): Promise<string[]> {
  try {
    return await onThread<string[]>('unpack', { path, folder });
  } catch (error) {
    throw new InputError(`it cannot be read as an xlsx workbook: ${messageOf(error).slice(0, 200)}`);
  }
}

/** `rowsJson` are pages of rows, as text, which is quicker to hand to a thread. */
export function packWorkbook(path: string, rowsJson: string[]): Promise<void> {
  return onThread('pack', { path, rowsJson });
}

async function onThread<Result>(name: string, task: object): Promise<Result> {
  const filename = packageFile('dist/bin/workbook-thread.js').href;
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
