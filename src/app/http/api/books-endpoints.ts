import { z } from 'zod';
import { reconciliationReport, statementView } from '../../../domain/views/statements.js';
import { noteText } from '../../../engine/records/attribution.js';
import { listStatements } from '../../../services/statements/queries.js';
import { reconciliationRequest, statementQuery } from '../../../services/statements/request.js';
import { fileSource } from '../../../services/statements/source.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';

const fileName = z.string().min(1).max(255).default('statement').describe("The file's name, for the list");

export function booksEndpoints({ services, stopping }: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'POST',
      path: '/api/statements',
      summary: "Reconcile a supplier's statement or a platform's bill, which is the body",
      file: 'upload',
      input: reconciliationRequest.extend({ name: fileName }),
      output: reconciliationReport,
      handle: ({ name, ...request }, { caller, filePath }) =>
        services.reconciler.reconcile(fileSource({ path: filePath, name }), request, {
          actor: caller.name,
          signal: stopping,
        }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/statements/fetch',
      summary: "Fetch a day's statement from a supplier that can list its orders, and reconcile it",
      input: reconciliationRequest,
      output: reconciliationReport,
      handle: (request, { caller }) =>
        services.statementFetcher.reconcile(request, { actor: caller.name, signal: stopping }),
    }),
    endpoint({
      method: 'GET',
      path: '/api/statements',
      summary: 'The statements and bills in force, the latest days first',
      input: statementQuery,
      output: z.array(statementView),
      handle: (query) => listStatements(services, query),
    }),
    endpoint({
      method: 'POST',
      path: '/api/statements/{id}/withdraw',
      summary: 'Take back a statement, with what it showed and cleared',
      input: z.strictObject({ note: noteText }),
      output: statementView,
      handle: ({ note }, { caller, params }) =>
        services.reconciler.withdraw(params.id ?? '', { actor: caller.name, note }),
    }),
  ];
}
