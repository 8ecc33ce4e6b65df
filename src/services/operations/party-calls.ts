// Calls to a supplier or a platform that belong to no order, such as asking for a balance.
import type { TaskSecrets } from '../../engine/pool/batches.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { systemClock } from '../../lib/time/clock.js';
import type { Setup } from './context.js';

export interface PartyTask extends TaskSecrets {
  group: 'suppliers' | 'platforms';
  name: string;
  /** It is called with `args`, which travel as JSON, and then with the call's context. */
  method: string;
  args: unknown[];
  isRecorded?: boolean;
}

/** The method may be the user's own, so whoever asked must check the value. */
export type PartyOutcome = { transcript?: TranscriptEntry[] } & (
  | { status: 'returned'; value: unknown; message?: undefined }
  | { status: 'failed' | 'no-such-method'; message: string }
);

/** Runs on a worker, and passes by the party's pause, limits and breaker. Never rejects, and ends by the party's time-out. */
export async function callParty(
  { pool, config }: Setup,
  { accessToken, secrets = [], ...task }: PartyTask,
): Promise<PartyOutcome> {
  const leaseEndsAt = systemClock.monotonic() + config.leaseMs;
  const outcome = await pool.run<PartyOutcome>(
    { handler: 'party', activity: task.method, task, accessToken, secrets: [accessToken ?? '', ...secrets] },
    { subjectId: `${task.group}.${task.name}`, retryCount: 0, leaseEndsAt },
  );
  // A dying thread's last words may be about any order, whose account only that order's own log line masks.
  const { status } = outcome;
  const wasCutOff = status === 'lost' || status === 'not-started';
  return wasCutOff
    ? { status: 'failed', message: 'the worker thread ended, or was too busy' }
    : (outcome as PartyOutcome);
}
