// On the main thread, parsing a workbook would hold up acknowledgements.
import { join } from 'node:path';
import { InputError, reasonOf } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { SharedTexts } from './shared-texts.js';
import { WorksheetWriter, type UnpackedSheet } from './worksheet-file.js';
import { refuseIfTooLarge } from './xlsx-archive.js';
import { readWorkbook } from './xlsx-reader.js';

export interface WorkbookTask {
  path: string;
  folder: string;
}

/** A refusal is returned, since an error loses its reason between threads. */
export default function run(task: WorkbookTask): Promise<UnpackedSheet[] | Reason> {
  return unpack(task).catch((error: unknown) => {
    if (error instanceof InputError) return reasonOf(error);
    throw error;
  });
}

async function unpack(task: WorkbookTask): Promise<UnpackedSheet[]> {
  const sheets: UnpackedSheet[] = [];
  let earlierSize = 0;
  const texts = new SharedTexts(join(task.folder, 'texts'));
  await readWorkbook(task.path, texts, async (readRows) => {
    // A small workbook can still be a large table, since cells share their texts and skip the empty ones.
    const writer = new WorksheetWriter(join(task.folder, `${sheets.length}.csv`), (size) =>
      refuseIfTooLarge(earlierSize + size),
    );
    await readRows((row) => writer.write(row));
    earlierSize += writer.size;
    sheets.push(writer.end());
  }).finally(() => texts.close());
  return sheets;
}
