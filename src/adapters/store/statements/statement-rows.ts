import { partyOf, type Party, type Statement } from '../../../domain/statements/statement.js';
import type { StatementRow } from '../sql/book-tables.js';
import type { Session } from '../sql/session.js';

export function toStatementRow(statement: Statement, state: StatementRow['state']): StatementRow {
  const { id, party, digest, origin, totals, withdrawal } = statement;
  return {
    ...{ id, supplier: '', platform: '', [party.side]: party.name, state, digest },
    ...{ first_day: statement.firstDay, last_day: statement.lastDay },
    ...{ line_count: statement.lineCount, held_count: statement.heldCount },
    ...{ origin: JSON.stringify(origin), totals: JSON.stringify(totals) },
    withdrawal: withdrawal && JSON.stringify(withdrawal),
    ...{ is_pruned: Number(statement.isPruned), is_reviewed: Number(statement.isReviewed) },
  };
}

export function toStatement(row: StatementRow): Statement {
  const parsed = <Name extends 'origin' | 'totals' | 'withdrawal'>(name: Name): Statement[Name] =>
    JSON.parse(row[name] ?? 'null') as Statement[Name];
  return {
    ...{ id: row.id, party: partyOf(row), firstDay: row.first_day, lastDay: row.last_day },
    ...{ lineCount: row.line_count, digest: row.digest, heldCount: row.held_count },
    ...{ origin: parsed('origin'), totals: parsed('totals'), withdrawal: parsed('withdrawal') },
    ...{ isPruned: row.is_pruned === 1, isReviewed: row.is_reviewed === 1 },
  };
}

/** Whoever changes which statements count, or stores what they show, takes turns here. */
export async function lockCurrent(session: Session, party: Party): Promise<Statement[]> {
  const all = session.sql.selectFrom('budan_statements').select('id').where(party.side, '=', party.name);
  await session.run(all.orderBy('id').modifyEnd(session.dialect.lockClause('wait')));
  return readStatements(session, party, 'current');
}

/** In order of day. */
export async function readStatements(
  session: Session,
  { side, name }: Party,
  state: StatementRow['state'],
): Promise<Statement[]> {
  const all = session.sql.selectFrom('budan_statements').selectAll().where(side, '=', name);
  return (await session.run(all.where('state', '=', state).orderBy('first_day'))).map(toStatement);
}
