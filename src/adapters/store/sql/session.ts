import { sql, type Compilable, type CompiledQuery, type Kysely, type SelectQueryBuilder } from 'kysely';
import type { Connection, Dialect, SqlStatement } from './dialect.js';
import type { Tables } from './tables.js';

/**
 * One turn on a connection. Statements that are asked for together travel together,
 * and those whose results nobody needs wait for the next trip.
 */
export class Session {
  readonly sql: Kysely<Tables>;
  /** Whether its writes may do without the reads before them, and have the database check what they took for granted. */
  isOptimistic = false;
  /** Records that some write of this transaction is working on. To its other writes they are busy. */
  readonly takenIds = new Set<string>();
  /** By queue: how many due records the writes of this transaction have asked for. Its own locks skip nothing. */
  readonly askedFor = new Map<string, number>();
  private readonly waiting: SqlStatement[] = [];
  private readonly listeners: [place: number, onRows: (rows: unknown[]) => void][] = [];
  private lastTrip: Promise<unknown> = Promise.resolve();
  private nextTrip: Promise<unknown[][]> | undefined;

  constructor(
    readonly dialect: Dialect,
    private readonly connection: Connection,
  ) {
    this.sql = dialect.sql;
  }

  run<Row>(query: Compilable<Row> | CompiledQuery<Row>): Promise<Row[]> {
    const { sql, parameters } = 'compile' in query ? query.compile() : query;
    return this.execute(sql, parameters) as Promise<Row[]>;
  }

  async count<Schema, From extends keyof Schema>(
    query: SelectQueryBuilder<Schema, From, object>,
  ): Promise<number> {
    const [row] = await this.run(query.select(sql`count(*)`.as('count')).$castTo<{ count: unknown }>());
    return Number(row?.count);
  }

  /** After one statement has failed, no other is sent. */
  async execute(sql: string, parameters?: readonly unknown[]): Promise<unknown[]> {
    const place = this.waiting.push({ sql, parameters }) - 1;
    this.lastTrip = this.nextTrip ??= this.lastTrip.then(() => {
      this.nextTrip = undefined;
      return this.send();
    });
    return (await this.nextTrip)[place] ?? [];
  }

  /** For a statement that may fail, or that must follow a failure. Nothing else may be under way. */
  async executeAlone(sql: string): Promise<unknown[]> {
    this.waiting.push({ sql });
    return (await this.send()).at(-1) ?? [];
  }

  defer(statement: SqlStatement | Compilable): void {
    const { sql, parameters, parameterSets, changes, expected }: SqlStatement =
      'compile' in statement ? statement.compile() : statement;
    this.waiting.push({ sql, parameters, parameterSets, changes, expected });
  }

  /** For a read whose rows are not needed before the next trip, which may be the commit's. */
  deferRead(query: SqlStatement, onRows: (rows: unknown[]) => void): void {
    this.listeners.push([this.waiting.length, onRows]);
    this.defer(query);
  }

  /** Resolves once every statement that was asked for so far has been answered. */
  async caughtUp(): Promise<void> {
    await this.lastTrip;
  }

  now(): Promise<number> {
    return this.dialect.now(this);
  }

  private async send(): Promise<unknown[][]> {
    const listeners = this.listeners.splice(0);
    const results = await this.connection.run(this.waiting.splice(0));
    for (const [place, onRows] of listeners) onRows(results[place] ?? []);
    return results;
  }
}
