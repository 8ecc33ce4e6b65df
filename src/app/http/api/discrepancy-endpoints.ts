import { z } from 'zod';
import { discrepancyView } from '../../../domain/views/books.js';
import { closingReport, discrepancySelection, discrepancyTotals } from '../../../domain/views/reports.js';
import { noteText } from '../../../engine/records/attribution.js';
import { identifier } from '../../../lib/input/fields.js';
import { closeDiscrepancies, selectDiscrepancies } from '../../../services/books/closing.js';
import {
  discrepancyCursor,
  discrepancyQuery,
  listDiscrepancies,
  openDiscrepancyQuery,
  totalDiscrepancies,
} from '../../../services/books/discrepancies.js';
import { discrepancyExport } from '../../../services/books/record-exports.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { exportEndpoint, exportFields } from './export-endpoint.js';
import { limit } from './inputs.js';

export function discrepancyEndpoints({ services }: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'GET',
      path: '/api/discrepancies',
      summary: 'List open discrepancies, newest first',
      input: discrepancyQuery.extend({ limit, before: discrepancyCursor }),
      output: z.array(discrepancyView),
      handle: ({ limit, before, ...query }) => listDiscrepancies(services, query, limit, before),
    }),
    endpoint({
      method: 'GET',
      path: '/api/discrepancies/totals',
      summary: 'Count the discrepancies that match, and add up their amounts',
      input: discrepancyQuery,
      output: discrepancyTotals,
      handle: (query) => totalDiscrepancies(services, query),
    }),
    endpoint({
      method: 'GET',
      path: '/api/discrepancies/selection',
      summary: 'What closing by this filter would close',
      input: openDiscrepancyQuery,
      output: discrepancySelection,
      handle: (query) => selectDiscrepancies(services, query),
    }),
    endpoint({
      method: 'POST',
      path: '/api/discrepancies/close',
      summary: 'Mark discrepancies as dealt with',
      input: openDiscrepancyQuery.extend({
        note: noteText,
        confirm: identifier.optional().describe("The selection's. It is required unless `id` is given"),
      }),
      output: closingReport,
      handle: ({ note, confirm, ...query }, { caller }) =>
        closeDiscrepancies(services, query, { actor: caller.name, note, confirm }),
    }),
    exportEndpoint('discrepancies', discrepancyQuery.extend(exportFields), (query) =>
      discrepancyExport(services, query, query.language),
    ),
  ];
}
