import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { Piscina } from 'piscina';
import { messageOf } from '../../lib/errors.js';
import { packageFile } from '../../lib/manifest.js';
import { InputError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { TableFile } from './csv-file.js';
import type { WorkbookTask } from './workbook-thread.js';
import { WorksheetFile, type UnpackedSheet } from './worksheet-file.js';

/** Rows are dropped as soon as they are written, so a larger young generation would only take memory. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 1024 };

/** Each sheet becomes a file in `folder`. */
export async function readWorkbook(path: string, folder: string): Promise<TableFile[]> {
  const result = await inThread({ path, folder: await mkdtemp(join(folder, 'workbook-')) });
  if (!Array.isArray(result)) throw new InputError(result);
  return Promise.all(result.map((sheet) => WorksheetFile.open(sheet)));
}

async function inThread(task: WorkbookTask): Promise<UnpackedSheet[] | Reason> {
  const pool = new Piscina<WorkbookTask, UnpackedSheet[] | Reason>({
    filename: packageFile('dist/bin/workbook-thread.js').href,
    minThreads: 1,
    maxThreads: 1,
    atomics: 'disabled',
    resourceLimits: HEAP_LIMITS,
  });
  try {
    return await pool.run(task);
  } catch (error) {
    throw new InputError({ code: 'workbook-damaged', detail: messageOf(error).slice(0, 200) });
  } finally {
    await pool.destroy();
  }
}
