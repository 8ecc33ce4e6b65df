import type { StatementLine } from '../../domain/statements/listing.js';
import { InputError } from '../../lib/reasons/errors.js';

const SAMPLE_SIZE = 2000;

/** Resolves to those of the requests that any statement lists a charge of, this one included. */
export type ChargeLookup = (requestIds: string[]) => Promise<string[]>;

/** Notices a file whose signs are the other way round, in which each charge would be read as a refund. */
export class SignCheck {
  private charges = 0;
  private refunds = 0;
  private readonly refundedIds = new Set<string>();

  constructor(
    private readonly supplier: string,
    private readonly negativeCharges: boolean | undefined,
    private readonly lookUp: ChargeLookup,
  ) {}

  /** Takes the lines that only their sign makes a charge or a refund. */
  count({ requestId, meaning }: StatementLine): void {
    if (meaning === 'charged') this.charges++;
    else if (++this.refunds <= SAMPLE_SIZE) this.refundedIds.add(requestId);
  }

  /** A day may have more refunds than charges, but then most have a charge to take back. */
  async verify(): Promise<void> {
    const { supplier, negativeCharges, lookUp } = this;
    if (negativeCharges === false || this.refunds <= this.charges) return;
    const charged = (await lookUp([...this.refundedIds])).length;
    if (this.refundedIds.size - charged <= Math.max(1, charged)) return;
    const setting = `suppliers.${supplier}.statement.negativeCharges`;
    throw new InputError({ code: negativeCharges ? 'mostly-positive' : 'mostly-negative', setting });
  }
}
