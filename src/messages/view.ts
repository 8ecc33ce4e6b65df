import { isClaimed, isParked } from '../retry/record.js';
import type { StoredMessage } from '../store/message-search.js';
import type { MessageState } from './filter.js';
import type { MessageSummary, RecordedCall } from './message.js';

/** A message as it is reported, without its content. Times are epoch milliseconds. */
export interface MessageView extends Pick<
  MessageSummary,
  'deliveryId' | 'id' | 'from' | 'to' | 'topic' | 'instance'
> {
  state: MessageState;
  parkedReason: string | null;
  attempts: number;
  lastError: string | null;
  /** Null for no limit. */
  maxRetries: number | null;
  call: (Omit<RecordedCall, 'isAutomatic'> & { automatic: boolean }) | null;
  traceId: string;
  sentAt: number;
  updatedAt: number;
  nextAttemptAt: number | null;
  /** Of its retry record, or of the last that it had. */
  version: number;
}

export function viewOf(stored: StoredMessage, now: number): MessageView {
  const { message, record, updatedAt } = stored;
  const { deliveryId, id, from, to, topic, instance, terms, progress } = message;
  const state = stateOf(stored, now);
  return {
    ...{ id, from, to, topic, instance, state, deliveryId },
    parkedReason: record?.parkedReason ?? null,
    attempts: progress.attempts,
    lastError: progress.lastError,
    maxRetries: terms.policy.maxRetries === Infinity ? null : terms.policy.maxRetries,
    call: terms.call ? viewOfCall(terms.call) : null,
    traceId: terms.traceId,
    sentAt: terms.sentAt,
    updatedAt,
    version: versionOf(stored),
    nextAttemptAt: state === 'waiting' ? (record?.dueAt ?? null) : null,
  };
}

export function versionOf({ message, record }: Pick<StoredMessage, 'message' | 'record'>): number {
  return record?.version ?? message.progress.finalVersion ?? 0;
}

function stateOf({ message, record }: StoredMessage, now: number): MessageState {
  if (!record) return message.ending ?? 'waiting';
  return isParked(record) ? 'parked' : isClaimed(record, now) ? 'in-flight' : 'waiting';
}

function viewOfCall({ isAutomatic, ...call }: RecordedCall): MessageView['call'] {
  return { ...call, automatic: isAutomatic };
}
