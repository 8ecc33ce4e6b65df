import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

export type Fault =
  /** The request is not acted on. */
  | 'drop-request'
  | 'server-error'
  | 'slow-down'
  /** The request is acted on, but its answer is not to be had. */
  | 'drop-answer'
  | 'hang'
  | 'garbage'
  | 'endless-answer'
  /** A supplier's own words. */
  | 'decline'
  | 'bad-account'
  | 'no-balance'
  | 'fail-later'
  /** A platform's own words. */
  | 'refuse';

export interface Call {
  kind: 'charge' | 'query' | 'balance' | 'list' | 'callback';
  /** The account, for a callback the order number, or for a list the page. */
  subject: string;
  /** Which call of this kind for this subject it is, from 1. */
  nth: number;
  requestId?: string;
  headers: IncomingHttpHeaders;
  body: string;
  at: number;
  fault?: Fault;
}

/** Picks the fault for a call, if any. The call waits for as long as the script does. */
export type Script = (call: Call) => Fault | undefined | Promise<Fault | undefined>;

export type FaultRates = Partial<Record<Call['kind'], Partial<Record<Fault, number>>>>;

/** The fault depends on the seed and the call alone, not on the order in which calls arrive. */
export function seededFaults(seed: number, rates: FaultRates): Script {
  return ({ kind, subject, nth }) => {
    let draw = hash('sha256', `${seed} ${kind} ${subject} ${nth}`, 'buffer').readUInt32BE() / 2 ** 32;
    return Object.entries(rates[kind] ?? {}).find(([, rate]) => (draw -= rate) < 0)?.[0] as Fault | undefined;
  };
}
