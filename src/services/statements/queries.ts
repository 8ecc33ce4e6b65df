import type { z } from 'zod';
import { statementViewOf, type StatementView } from '../../domain/views/statements.js';
import type { ServiceContext } from '../operations/context.js';
import type { statementQuery } from './request.js';

export async function listStatements(
  { store }: ServiceContext,
  { all, ...filter }: z.output<typeof statementQuery>,
): Promise<StatementView[]> {
  return (await store.statements.list({ ...filter, includeWithdrawn: all })).map(statementViewOf);
}
