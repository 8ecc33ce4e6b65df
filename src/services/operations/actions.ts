// The one path of an operator's action, on orders and on messages.
import pLimit from 'p-limit';
import type { History } from '../../adapters/store/records/history.js';
import type { Engine } from '../../engine/engine.js';
import type { Attribution } from '../../engine/records/attribution.js';
import type { Decision, Rule } from '../../engine/records/lifecycle.js';
import type { StoredSubject } from '../../engine/records/record.js';
import { changedSince, type ChangeOfMeaning, type Versions } from '../../engine/records/staleness.js';
import { messageOf } from '../../lib/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { sleep } from '../../lib/time/clock.js';

export const ROWS_PER_COMMIT = 50;
/** After each commit, SQLite's one write lock is left to intake for as long as the commit took, up to this. */
const LONGEST_PAUSE_MS = 20;
/** A preparation may query a supplier, past its pause and its breaker, so they are kept few. */
const PREPARATIONS_AT_ONCE = 4;

export interface ActionRequest extends Attribution {
  dryRun: boolean;
  /** By default, those of the rows as they were selected. */
  versions?: Versions;
}

export interface Action<Subject, Row> {
  /** Does the reading and asking that cannot be done under the lock. */
  prepare(row: Row, seenVersion: number | undefined): Rule<Subject> | Promise<Rule<Subject>>;
  changeOfMeaning: ChangeOfMeaning<Subject>;
  endsLapsedLease?: boolean;
  /** For an action that takes finished subjects too. One that has changed since it was seen gets no decision. */
  reopen?: (ids: string[], seen: Versions) => Promise<Map<string, Decision<Subject>>>;
}

/** Yields each row with why it was refused, if it was. The calls that follow are left to the service or the job. */
export async function* applyAction<Subject, Row extends StoredSubject>(
  {
    engine,
    history,
  }: { engine: Pick<Engine<Subject, unknown, unknown>, 'intervene' | 'runtime'>; history: History },
  pages: AsyncIterable<Row[]> | Iterable<Row[]>,
  action: Action<Subject, Row>,
  { dryRun, versions: given }: ActionRequest,
): AsyncIterable<[Row, Reason | undefined]> {
  const { clock, destinations } = engine.runtime;
  const { changeOfMeaning, endsLapsedLease, reopen } = action;

  async function commit(rows: Row[]): Promise<(Reason | undefined)[]> {
    if (destinations.isStopped) throw new Error('budan is stopping');
    // A caller that does not say what it saw has seen what it selected.
    const versions = given ?? Object.fromEntries(rows.map(({ id, version }) => [id, version]));
    const [open, finished] = [rows.filter(({ record }) => record), rows.filter(({ record }) => !record)];
    const rules = new Map(
      await pLimit(PREPARATIONS_AT_ONCE).map(
        open,
        async (row) => [row.id, await action.prepare(row, versions[row.id])] as const,
      ),
    );
    const decisions = new Map([
      ...(await engine.intervene(
        [...rules.keys()],
        (entry, context) => rules.get(entry.record.id)?.(entry, context),
        {
          ...{ seen: { versions, changeOfMeaning }, endsLapsedLease, dryRun },
        },
      )),
      ...(reopen && finished.length > 0
        ? await reopen(
            finished.map(({ id }) => id),
            versions,
          )
        : []),
    ]);
    return Promise.all(
      rows.map(async ({ id, version, record }) => {
        const decision = decisions.get(id);
        if (decision) return 'code' in decision ? decision : undefined;
        const wasSeenFinished = !record && !reopen && (versions[id] ?? version) === version;
        return wasSeenFinished ? { code: 'finished' } : changedSince(await history.of(id), versions[id]);
      }),
    );
  }

  let failure: Reason | undefined;
  let pauseMs = 0;
  for await (const rows of pages) {
    if (pauseMs > 0 && !failure) await sleep(clock, pauseMs);
    const startedAt = clock.monotonic();
    // What was done before a failure must still be reported.
    const refusals = failure
      ? undefined
      : await commit(rows).catch((error: unknown) => {
          failure = { code: 'interrupted', cause: messageOf(error) };
        });
    pauseMs = Math.min(clock.monotonic() - startedAt, LONGEST_PAUSE_MS);
    for (const [place, row] of rows.entries()) yield [row, refusals ? refusals[place] : failure];
  }
}
