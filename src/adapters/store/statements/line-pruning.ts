import { sql } from 'kysely';
import type { Days, Statement } from '../../../domain/statements/statement.js';
import { idFloor } from '../../../lib/ids.js';
import type { DaySpan } from '../../../lib/time/zoned-time.js';
import type { Cutoff } from '../maintenance/pruning.js';
import type { Database } from '../sql/database.js';
import { hasAny } from './line-ranges.js';
import { differencesWith } from './statement-findings.js';
import type { StatementLines } from './statement-lines.js';
import { lockCurrent, toStatement } from './statement-rows.js';

/** Takes the lines out of old statements. The statements stay, so their days stay reconciled. */
export class LinePruning {
  constructor(
    private readonly database: Database,
    private readonly lines: StatementLines,
  ) {}

  /** Yields how many lines each commit took. */
  async *prune({ before, dryRun }: Cutoff, spanOf: (days: Days) => DaySpan): AsyncIterable<number> {
    for (const statement of await this.withLinesFrom(before)) {
      if (!statement.isPruned && !(await this.mark(statement, spanOf(statement), dryRun))) continue;
      yield* dryRun ? [statement.lineCount] : this.lines.deleting(statement.id);
    }
  }

  private async withLinesFrom(before: number): Promise<Statement[]> {
    const rows = await this.database.select(
      (builder) =>
        builder
          .selectFrom('budan_statements as s')
          .selectAll()
          .where('s.id', '<', idFloor(Math.max(0, before)))
          .where('s.state', '=', 'current')
          .where('s.is_reviewed', '=', 1)
          .where(hasAny(sql`budan_statement_lines as l where l.statement_id = s.id`))
          .orderBy('s.id'),
      'report',
    );
    return rows.map(toStatement);
  }

  /** False while an open discrepancy rests on it. */
  private mark({ id, party }: Statement, { from, until }: DaySpan, dryRun: boolean): Promise<boolean> {
    return this.database.transact(async (session) => {
      await lockCurrent(session, party);
      const isListed = hasAny(sql`budan_statement_lines as l
        where l.statement_id = ${id} and l.request_id = budan_discrepancies.request_id`);
      const resting = differencesWith(session, party)
        .select('id')
        .where('closure', 'is', null)
        .where((where) => where.or([where.between('occurred_at', from, until), isListed]));
      if ((await session.run(resting.limit(1))).length > 0) return false;
      const statement = session.sql.updateTable('budan_statements').where('id', '=', id);
      if (!dryRun) await session.run(statement.set({ is_pruned: 1, held_count: 0 }));
      return true;
    });
  }
}
