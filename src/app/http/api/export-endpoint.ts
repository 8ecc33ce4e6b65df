import { z } from 'zod';
import { SHEET_FORMATS, writeSheet, type SheetFormat } from '../../../adapters/sheets/write-sheet.js';
import { oneOf } from '../../../lib/input/fields.js';
import { LANGUAGES } from '../../../lib/reasons/terms.js';
import { fileStemOf, type Export } from '../../../services/books/export-period.js';
import { endpoint, type Endpoint } from './endpoint.js';

export const exportFields = {
  format: oneOf(...SHEET_FORMATS).default('csv'),
  language: oneOf(...LANGUAGES).default('en'),
};

export function exportEndpoint<Input extends { format: SheetFormat }, Item>(
  name: string,
  input: z.ZodType<Input>,
  exportOf: (input: Input) => Promise<Export<Item>>,
): Endpoint {
  return endpoint({
    method: 'GET',
    path: `/api/${name}/export`,
    summary: `What \`GET ${name}\` answers, as a file`,
    file: 'download',
    input,
    output: z.string(),
    async handle(query, { filePath }) {
      const table = await exportOf(query);
      await writeSheet(filePath, query.format, table);
      return `${fileStemOf(name, table.period)}.${query.format}`;
    },
  });
}
