import { z } from 'zod';
import {
  SHEET_FORMATS,
  writeSheet,
  type SheetFormat,
  type Table,
} from '../../../adapters/sheets/write-sheet.js';
import { summaryRow } from '../../../domain/views/books.js';
import { oneOf, truth } from '../../../lib/input/fields.js';
import { orderQuery } from '../../../services/orders/queries.js';
import {
  discrepancyTable,
  orderTable,
  summarise,
  SUMMARY_COLUMNS,
  summaryQuery,
} from '../../../services/orders/reports.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';

const format = oneOf(...SHEET_FORMATS).default('csv');

export function reportEndpoints({ services }: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'GET',
      path: '/api/summary',
      summary: 'Counts, revenue, cost and margin by period, platform, supplier and product',
      input: summaryQuery,
      output: z.array(summaryRow),
      handle: (query) => summarise(services, query),
    }),
    download('summary', summaryQuery.extend({ format }), async (query) => ({
      columns: SUMMARY_COLUMNS,
      pages: [await summarise(services, query)],
    })),
    download('orders', orderQuery(services.config.timezone).extend({ format }), (query) =>
      orderTable(services, query),
    ),
    download('discrepancies', z.strictObject({ all: truth.default(false), format }), ({ all }) =>
      discrepancyTable(services, all),
    ),
  ];
}

function download<Input extends { format: SheetFormat }, Item>(
  name: string,
  input: z.ZodType<Input>,
  tableOf: (input: Input) => Table<Item> | Promise<Table<Item>>,
): Endpoint {
  return endpoint({
    method: 'GET',
    path: `/api/${name}/export`,
    summary: `The ${name} as a file`,
    file: 'download',
    input,
    output: z.string(),
    async handle(query, { filePath }) {
      await writeSheet(filePath, query.format, await tableOf(query));
      return `${name}.${query.format}`;
    },
  });
}
