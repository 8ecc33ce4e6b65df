import type { Signature } from '../retry/signature.js';
import type { Books } from './context.js';

export async function closeDiscrepancies(
  { store }: Books,
  ids: string[],
  signature: Signature,
): Promise<{ closed: string[]; notOpen: string[] }> {
  const report = { closed: [] as string[], notOpen: [] as string[] };
  for (const id of ids)
    report[(await store.discrepancies.close(id, signature)) ? 'closed' : 'notOpen'].push(id);
  return report;
}
