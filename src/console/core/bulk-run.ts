// Applies an action a batch at a time, and keeps count of what is known of each row.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Preview } from '../../domain/views/fields.js';
import { chunksOf } from '../../lib/pages.js';
import type { Action, Refusal } from './actions.js';
import { ApiError, type Query } from './api.js';
import { sentence } from './language.js';

const IDS_PER_REQUEST = 25;

export interface Progress {
  phase: 'running' | 'stopping' | 'ended';
  total: number;
  done: number;
  refusals: Refusal[];
  /** The names of those that were sent and have had no answer, so they may have been done. */
  unanswered: string[];
}

interface State {
  /** None while nothing can have been done. */
  progress?: Progress;
  error?: string;
}

export interface BulkRun extends State {
  start: (selection: Preview, values: Query) => void;
  /** Sends no further batch. The one in flight is still counted. */
  stop: () => void;
  /** Forgets a run that has ended. */
  reset: () => void;
}

export function useBulkRun(action: Action): BulkRun {
  const [state, setState] = useState<State>({});
  const isStopped = useRef(false);
  useEffect(() => () => void (isStopped.current = true), []);

  const run = async ({ versions, names }: Preview, values: Query): Promise<State> => {
    const seen = Object.entries(versions);
    const nameOf = (id: string): string => names[id] ?? id;
    let sum: Progress = { phase: 'running', total: seen.length, done: 0, refusals: [], unanswered: [] };
    const ended = (unanswered: string[], error?: string): State => ({
      progress: { ...sum, phase: 'ended', unanswered },
      error,
    });

    for (const batch of chunksOf(seen, IDS_PER_REQUEST)) {
      const sent = batch.map(([id]) => nameOf(id));
      setState({ progress: { ...sum, unanswered: sent } });
      try {
        const answer = await action.apply(Object.fromEntries(batch), values);
        const named = answer.refusals.map(({ name, refusal }) => ({ name: nameOf(name), refusal }));
        // A commit that broke off may have been stored.
        const brokenOff = named.filter(({ refusal }) => refusal.code === 'interrupted');
        const refused = named.filter((row) => !brokenOff.includes(row));
        sum = { ...sum, done: sum.done + answer.done, refusals: [...sum.refusals, ...refused] };
        const unsure = brokenOff.map(({ name }) => name);
        if (brokenOff[0]) return ended(unsure, sentence(brokenOff[0].refusal));
      } catch (error) {
        const { message } = error as Error;
        if (!isTurnedDown(error)) return ended(sent, message);
        return sum.done + sum.refusals.length > 0 ? ended([], message) : { error: message };
      }
      if (isStopped.current) break;
    }
    return ended([]);
  };

  return {
    ...state,
    start(selection, values) {
      isStopped.current = false;
      void run(selection, values).then(setState);
    },
    reset: () => setState({}),
    stop() {
      isStopped.current = true;
      setState(({ progress, error }) => ({
        progress: progress?.phase === 'running' ? { ...progress, phase: 'stopping' } : progress,
        error,
      }));
    },
  };
}

/** Only a 4xx says that nothing was done. A proxy's 504, say, does not. */
function isTurnedDown(error: unknown): boolean {
  return error instanceof ApiError && error.status < 500;
}
