import type { TokenChain } from '../../../domain/credentials/token-chain.js';
import type { DatabaseTime } from '../sql/last-reading.js';
import type { Database } from '../sql/database.js';

/** The access tokens that platforms have issued, so that all nodes share them and a restart loses none. */
export class TokenStore {
  constructor(private readonly database: Database) {}

  /** By platform. */
  async all(): Promise<Map<string, TokenChain[]>> {
    const rows = await this.database.select((sql) => sql.selectFrom('budan_tokens').selectAll());
    return new Map(rows.map(({ platform, chains }) => [platform, JSON.parse(chains) as TokenChain[]]));
  }

  /** Stores the chains that `decide` returns. It sees them under a lock, and may be called more than once. */
  revise<Decision extends { chains: TokenChain[] }>(
    platform: string,
    decide: (chains: TokenChain[], time: DatabaseTime) => Decision,
  ): Promise<Decision> {
    return this.database.transact(async (session, time) => {
      const query = session.sql.selectFrom('budan_tokens').select('chains').where('platform', '=', platform);
      const [row] = await session.run(query.modifyEnd(session.dialect.lockClause('wait')));
      const decision = decide(JSON.parse(row?.chains ?? '[]') as TokenChain[], time);
      const chains = JSON.stringify(decision.chains);
      // Of two who both found no row, one fails on the key and starts over.
      if (chains !== row?.chains)
        session.defer(session.dialect.insert('budan_tokens', [{ platform, chains }], row && ['chains']));
      return decision;
    });
  }
}
