import type { z } from 'zod';
import type { Statement } from '../../domain/statements/statement.js';
import type { StatementView } from '../../domain/views/statements.js';
import { timeOfId } from '../../lib/ids.js';
import type { ServiceContext } from '../operations/context.js';
import type { statementQuery } from './request.js';

export async function listStatements(
  { store }: ServiceContext,
  { all, ...filter }: z.output<typeof statementQuery>,
): Promise<StatementView[]> {
  return (await store.statements.list({ ...filter, includeWithdrawn: all })).map(statementViewOf);
}

export function statementViewOf(statement: Statement): StatementView {
  const { id, party, firstDay, lastDay, lineCount, heldCount, totals, origin, isPruned } = statement;
  return {
    ...{ id, supplier: null, platform: null, [party.side]: party.name },
    ...{ firstDay, lastDay, lines: lineCount, held: heldCount, totals },
    ...{ file: origin?.name ?? null, isFetched: origin?.isFetched ?? false },
    ...{ addedAt: timeOfId(id), addedBy: origin?.actor ?? null, isPruned, withdrawn: statement.withdrawal },
  };
}
