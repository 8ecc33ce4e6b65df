import { createHash } from 'node:crypto';
import type { Config } from '../../adapters/settings/schema.js';
import type { RowsApart } from '../../adapters/statements/bill-totals.js';
import { overlapping } from '../../adapters/store/statements/overlapping.js';
import type { Store } from '../../adapters/store/store.js';
import { sumsOf, type StatementLine } from '../../domain/statements/listing.js';
import {
  countedOf,
  covers,
  type Party,
  type Statement,
  type StatementTotals,
} from '../../domain/statements/statement.js';
import type { UnknownType } from '../../domain/views/statements.js';
import type { JobContext } from '../../engine/job.js';
import { RefusedError } from '../../lib/reasons/errors.js';
import type { LineSink } from './source.js';

const MAX_SAMPLE = 1000;

/** Lines are stored as they are read, so memory does not grow with the file. They count only once it is adopted. */
export class Staging implements LineSink {
  readonly party: Party;
  readonly totals: StatementTotals = { chargedFen: 0, refundedFen: 0, feeFen: 0, otherFen: 0 };
  unknownTypes: UnknownType[] = [];
  /** References from all parts of the file. */
  sample: string[] = [];
  private sampleStep = 1;
  private lineCount = 0;
  private readonly digest = createHash('sha256');
  private readonly writes: Promise<void>[] = [];

  constructor(
    private readonly store: Store,
    readonly config: Config,
    private readonly statement: Statement,
    private readonly progress: Pick<JobContext, 'signal'> & { onRead: (share: number) => void },
  ) {
    this.party = statement.party;
  }

  async add(pages: AsyncIterable<StatementLine[]>, shareRead = (): number => 0): Promise<void> {
    const stored = overlapping(pages, async (lines) => {
      this.count(lines);
      const write = this.store.statementLines.add(this.statement.id, lines);
      this.writes.push(write);
      await write;
      return shareRead();
    });
    for await (const share of stored) {
      if (this.progress.signal?.aborted) throw new RefusedError({ code: 'staging-interrupted' });
      this.progress.onRead(share);
    }
  }

  setApart({ unknownTypes, ...totals }: RowsApart): void {
    this.unknownTypes = unknownTypes;
    Object.assign(this.totals, totals);
  }

  /** By the statements that will count once this one does. */
  readonly chargedAmong = async (references: string[]): Promise<string[]> => {
    const { store, statement } = this;
    await Promise.all(this.writes);
    const kept = (await store.statements.current(this.party)).filter((other) => !covers(statement, other));
    const lines = await store.statementLines.of(references, countedOf([statement, ...kept]));
    return references.filter((id) => lines.get(id)?.some(({ meaning }) => meaning === 'charged'));
  };

  /** Once all is read. */
  finish(): Statement {
    const { statement, lineCount, totals } = this;
    return { ...statement, lineCount, totals, digest: this.digest.digest('base64url') };
  }

  private count(lines: StatementLine[]): void {
    this.digest.update(lines.map(({ requestId, meaning }) => `${requestId} ${meaning}\n`).join(''));
    const { chargedFen, refundedFen } = sumsOf(lines);
    this.totals.chargedFen += chargedFen;
    this.totals.refundedFen += refundedFen;
    for (const { requestId } of lines) {
      if (this.lineCount++ % this.sampleStep !== 0 || this.sample.push(requestId) < MAX_SAMPLE) continue;
      this.sample = this.sample.filter((_, place) => place % 2 === 0);
      this.sampleStep *= 2;
    }
  }
}
