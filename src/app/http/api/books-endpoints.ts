import { reconciliationReport } from '../../../domain/views/books.js';
import { reconciliationRequest } from '../../../services/statements/request.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';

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
  ];
}
