import { z } from 'zod';
import { oneOf, truth } from '../../input/fields.js';
import { orderQuery } from '../../operations/orders.js';
import {
  discrepancyTable,
  orderTable,
  summarise,
  SUMMARY_COLUMNS,
  summaryQuery,
} from '../../operations/reports.js';
import { SHEET_FORMATS, writeSheet, type SheetFormat, type Table } from '../../sheets/write-sheet.js';
import { reconciliationRequest } from '../../statements/reconciler.js';
import * as answers from './answers.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';

const format = oneOf(...SHEET_FORMATS).default('csv');

export function booksEndpoints(parts: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'POST',
      path: '/api/statements',
      summary: "Reconcile a supplier's statement, which is the body, as CSV or xlsx",
      file: 'upload',
      input: reconciliationRequest,
      output: answers.reconciliation,
      handle: (request, { caller, filePath }) =>
        parts.reconciler.reconcile({ path: filePath, name: 'statement' }, request, {
          actor: caller.name,
          signal: parts.stopping,
        }),
    }),
    endpoint({
      method: 'GET',
      path: '/api/summary',
      summary: 'Counts, revenue, cost and margin by period, platform, supplier and product',
      input: summaryQuery,
      output: z.array(answers.summaryRow),
      handle: (query) => summarise(parts, query),
    }),
    download('summary', summaryQuery.extend({ format }), async (query) => ({
      columns: SUMMARY_COLUMNS,
      pages: [await summarise(parts, query)],
    })),
    download('orders', orderQuery(parts.config.timezone).extend({ format }), (query) =>
      orderTable(parts, query),
    ),
    download('discrepancies', z.strictObject({ all: truth.default(false), format }), ({ all }) =>
      discrepancyTable(parts, all),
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
