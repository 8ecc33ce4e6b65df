import { createPool, format, type Pool, type PoolConnection } from 'mysql2/promise';
import { errorCode, messageOf } from '../../../lib/errors.js';
import { within, type Clock } from '../../../lib/time/clock.js';
import type { Connection, Purpose } from '../sql/dialect.js';
import { readMysqlTarget, type MysqlTarget } from './url.js';

const DEFAULT_CONNECTIONS = 10;
const CONNECT_TIMEOUT_MS = 5000;
const STATEMENT_TIMEOUT_MS: Record<Purpose, number> = { write: 5000, read: 5000, report: 120_000 };
const IDLE_TIMEOUT_MS = 5000;

const NO_TLS = 'HANDSHAKE_NO_SSL_SUPPORT';
const ADD_TLS = 'for TLS, add ssl-mode=REQUIRED to the database URL';

const SESSION_SET_UP = [
  // The driver escapes with backslashes, which a server's own sql_mode could turn off.
  "set names utf8mb4, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00'",
  // With a short wait_timeout the server ends the transaction of a frozen node, and frees its locks.
  'set innodb_lock_wait_timeout = 3, wait_timeout = 10, autocommit = 1',
  'set session transaction isolation level read committed',
];

/** A mysql2 pool on which nothing waits for ever. */
export class MysqlPool {
  private readonly target: MysqlTarget;
  private pool: Pool;
  private readonly prepared = new WeakSet<object>();
  /** Ends the wait of each report that is running. */
  private readonly reports = new Set<(error: Error) => void>();
  private isClosed = false;

  constructor(
    url: string,
    private readonly clock: Clock,
  ) {
    this.target = readMysqlTarget(url);
    this.pool = this.createPool();
  }

  async acquire(purpose: Purpose): Promise<Connection> {
    const { pool } = this;
    const pending = this.connect(pool);
    const pooled = await within(this.clock, CONNECT_TIMEOUT_MS, pending, () => {
      pending.then((late) => late.release()).catch(() => undefined);
      throw timeoutError('no connection became free');
    });

    const connection = this.wrap(pool, pooled, purpose);
    if (this.prepared.has(pooled.connection)) return connection;
    try {
      await connection.run(SESSION_SET_UP.map((sql) => ({ sql })));
    } catch (error) {
      connection.destroy();
      throw error;
    }
    this.prepared.add(pooled.connection);
    return connection;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await within(this.clock, CONNECT_TIMEOUT_MS, this.pool.end(), () => undefined).catch(() => undefined);
  }

  private async connect(pool: Pool): Promise<PoolConnection> {
    try {
      return await pool.getConnection();
    } catch (error) {
      if (errorCode(error) !== NO_TLS || !this.target.isTlsOptional) throw withCure(error, this.target);
      this.target.ssl = undefined;
      this.replace(pool);
      return this.pool.getConnection();
    }
  }

  private createPool(): Pool {
    const { url, ssl } = this.target;
    // A reset would undo the session's set-up.
    url.searchParams.delete('resetOnRelease');
    const connectionLimit = Number(url.searchParams.get('connectionLimit')) || DEFAULT_CONNECTIONS;
    return createPool({
      uri: url.href,
      ssl,
      connectionLimit,
      // mysql2 closes idle connections only if maxIdle is below the limit; it must do so before the server does.
      maxIdle: connectionLimit - 1,
      idleTimeout: IDLE_TIMEOUT_MS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      trace: false,
      multipleStatements: true,
    });
  }

  private wrap(pool: Pool, pooled: PoolConnection, purpose: Purpose): Connection {
    return {
      run: async (statements) => {
        const text = statements
          .map(({ sql, parameters }) => (parameters ? format(sql, [...parameters] as string[]) : sql))
          .join(';');
        const answered = pooled.query(text).catch(withoutStatement);
        const awaited = purpose === 'report' ? this.untilReplaced(answered) : answered;
        const [results] = await within(this.clock, STATEMENT_TIMEOUT_MS[purpose], awaited, () => {
          this.replace(pool);
          throw timeoutError('no answer came');
        });
        return (statements.length > 1 ? (results as unknown[]) : [results]).map((rows) =>
          Array.isArray(rows) ? (rows as unknown[]) : [],
        );
      },
      release: () => pooled.release(),
      destroy: () => pooled.destroy(),
    };
  }

  /** A report's own time-out is long, and a stop, a reload or the next alert may be waiting for it. */
  private untilReplaced<Answer>(answered: Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.reports.add(reject);
      void answered.then(resolve, reject).finally(() => this.reports.delete(reject));
    });
  }

  /** When one connection goes silent its siblings usually have too, and each would cost another time-out. */
  private replace(silent: Pool): void {
    if (this.pool !== silent || this.isClosed) return;
    this.pool = this.createPool();
    silent.end().catch(() => undefined);
    for (const giveUp of this.reports) giveUp(timeoutError('another connection got no answer'));
    this.reports.clear();
  }
}

function withCure(error: unknown, { url }: MysqlTarget): unknown {
  const cure = {
    [NO_TLS]: 'the database URL demands TLS, so turn it on at the server',
    HANDSHAKE_SSL_ERROR: "check the server's certificate against ssl-mode and ssl-ca in the database URL",
    PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED: ADD_TLS,
    AUTH_SWITCH_PLUGIN_ERROR: messageOf(error).includes('TLS') && ADD_TLS,
    ER_SECURE_TRANSPORT_REQUIRED: ADD_TLS,
    ER_ACCESS_DENIED_ERROR:
      url.password.includes('%') && 'if the password itself has a "%", write it as %25 in the database URL',
  }[errorCode(error)];
  return cure ? Object.assign(error as Error, { message: `${messageOf(error)}; ${cure}` }) : error;
}

/** The driver's errors carry the statement with its values, which must stay out of logs. */
function withoutStatement(error: unknown): never {
  const { sqlState = '' } = error as { sqlState?: string };
  throw Object.assign(new Error(messageOf(error)), { code: errorCode(error) || 'ER_UNKNOWN', sqlState });
}

function timeoutError(what: string): Error {
  return Object.assign(new Error(`${what} in time`), { code: 'ETIMEDOUT', sqlState: '' });
}
