import { z } from 'zod';
import { reconciledReport, summaryReport, summaryRow } from '../../../domain/views/reports.js';
import { reconciledDays, reconciledQuery } from '../../../services/books/reconciled-days.js';
import { orderExport } from '../../../services/books/record-exports.js';
import { reconciledExport, summaryExport } from '../../../services/books/report-exports.js';
import { summarise, summaryQuery, summaryRows } from '../../../services/books/summary.js';
import { orderQuery } from '../../../services/orders/queries.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { exportEndpoint, exportFields } from './export-endpoint.js';

export function reportEndpoints({ services }: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'GET',
      path: '/api/summary',
      summary: 'Counts, revenue, cost and margin by period, platform, supplier and product',
      input: summaryQuery,
      output: z.array(summaryRow),
      handle: (query) => summaryRows(services, query),
    }),
    endpoint({
      method: 'GET',
      path: '/api/summary/totals',
      summary: "The summary with its totals, and the platforms' fees",
      input: summaryQuery,
      output: summaryReport,
      handle: (query) => summarise(services, query),
    }),
    endpoint({
      method: 'GET',
      path: '/api/reconciled',
      summary: 'How far each day is reconciled with each supplier and platform',
      input: reconciledQuery,
      output: reconciledReport,
      handle: (query) => reconciledDays(services, query),
    }),
    exportEndpoint('summary', summaryQuery.extend(exportFields), async (query) =>
      summaryExport(await summarise(services, query), query.language),
    ),
    exportEndpoint('reconciled', reconciledQuery.extend(exportFields), async (query) =>
      reconciledExport(await reconciledDays(services, query), query.language),
    ),
    exportEndpoint('orders', orderQuery(services.config.timezone).extend(exportFields), (query) =>
      orderExport(services, query, query.language),
    ),
  ];
}
