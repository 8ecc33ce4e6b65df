import type { DatabaseTrouble } from '../../../domain/views/status.js';
import { worded, type Reason } from '../../../lib/reasons/reason.js';
import type { Stop } from '../sql/database-state.js';

export function stopped({ cause: kind }: Stop): DatabaseTrouble {
  return { kind, ...worded('message', { code: 'stopped', cause: { code: kind } }) };
}

/** Words of the server or the system are a `cause` as they are. */
export function troubleOf(
  kind: 'unfit' | 'unwritable' | 'unvouched',
  cause: Reason | string,
): DatabaseTrouble {
  const reason: Reason = typeof cause === 'string' ? { code: 'verbatim', text: cause } : cause;
  return { kind, ...worded('message', { code: kind, cause: reason }) };
}
