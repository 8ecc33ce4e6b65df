import { z } from 'zod';
import {
  SHEET_FORMATS,
  writeSheet,
  type SheetFormat,
  type Table,
} from '../../../adapters/sheets/write-sheet.js';
import { reconciliationReport, summaryRow } from '../../../domain/views/books.js';
import { oneOf, truth } from '../../../lib/input/fields.js';
import { orderQuery } from '../../../services/orders/queries.js';
import {
  discrepancyTable,
  orderTable,
  summarise,
  SUMMARY_COLUMNS,
  summaryQuery,
} from '../../../services/orders/reports.js';
import { reconciliationRequest } from '../../../services/statements/request.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';

const format = oneOf(...SHEET_FORMATS).default('csv');

export function booksEndpoints({ services, stopping }: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'POST',
      path: '/api/statements',
      summary: "Reconcile a supplier's statement, which is the body, as CSV or xlsx",
      file: 'upload',
      input: reconciliationRequest,
      output: reconciliationReport,
      handle: (request, { caller, filePath }) =>
        services.reconciler.reconcile({ path: filePath, name: 'statement' }, request, {
          actor: caller.name,
          signal: stopping,
        }),
    }),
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
