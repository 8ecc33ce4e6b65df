// A file is known by its content, since an upload has no name, and an export's name is often wrong.
import { randomUUID } from 'node:crypto';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../lib/reasons/errors.js';
import { gunzip, isLitter, MAX_FILE_BYTES, sizeOf, withZip, type ZipMember } from './archives.js';
import { CsvFile, readHead, type TableFile } from './csv-file.js';
import { readWorkbook } from './workbook.js';

const MAX_MEMBERS = 10;
/** A file's first bytes, in hexadecimal. */
const ZIP = /^504b(?:0304|0506)/;
const GZIP = /^1f8b/;
const RAR_OR_7Z = /^(?:526172211a07|377abcaf271c)/;
const OLD_WORKBOOK = /^d0cf11e0/;

/** The CSV files and worksheets in a file. What must be unpacked goes into `folder`. */
export async function tableFilesOf(path: string, folder: string): Promise<TableFile[]> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new InputError({ code: 'no-such-file' });
  if (stats.size === 0) throw new InputError({ code: 'empty-file' });
  if (stats.size > MAX_FILE_BYTES) throw new InputError({ code: 'file-too-large' });
  const tables: TableFile[] = [];
  for (const file of await unpacked(path, folder)) tables.push(...(await tablesIn(file, folder)));
  return tables;
}

/** The files in an archive, or else the file itself. */
async function unpacked(path: string, folder: string): Promise<string[]> {
  const signature = await signatureOf(path);
  if (ZIP.test(signature))
    return withZip(path, async (members) =>
      isDocument(members)
        ? [path]
        : extract(
            members.filter((member) => !isLitter(member)),
            folder,
          ),
    );
  if (!GZIP.test(signature)) return [path];
  const target = join(folder, randomUUID());
  await gunzip(path, target);
  return [target];
}

async function extract(members: ZipMember[], folder: string): Promise<string[]> {
  if (members.length === 0) throw new InputError({ code: 'empty-file' });
  if (members.length > MAX_MEMBERS) throw new InputError({ code: 'archive-crowded', most: MAX_MEMBERS });
  if (sizeOf(members) > MAX_FILE_BYTES) throw new InputError({ code: 'archive-too-large' });
  const paths: string[] = [];
  for (const member of members) {
    const target = join(folder, randomUUID());
    await writeFile(target, member.read());
    paths.push(target);
  }
  return paths;
}

async function tablesIn(path: string, folder: string): Promise<TableFile[]> {
  const signature = await signatureOf(path);
  if (OLD_WORKBOOK.test(signature)) throw new InputError({ code: 'old-workbook' });
  if (GZIP.test(signature) || RAR_OR_7Z.test(signature))
    throw new InputError({ code: 'archive-unsupported' });
  if (!ZIP.test(signature)) return [await CsvFile.open(path)];
  return withZip(path, async (members) => {
    if (!isDocument(members)) throw new InputError({ code: 'archive-unsupported' });
    if (members.some(({ name }) => name === 'content.xml')) throw new InputError({ code: 'open-document' });
    return readWorkbook(path, folder);
  });
}

/** Office's and OpenDocument's files are zips too. */
function isDocument(members: ZipMember[]): boolean {
  return members.some(({ name }) => /^(?:xl[/\\]workbook\.|content\.xml$)/i.test(name));
}

async function signatureOf(path: string): Promise<string> {
  return (await readHead(path, 6)).toString('hex');
}
