import type { Ending, Message, MessageSummary, Progress, Terms } from '../../../domain/messages/message.js';
import type { Change } from '../../../engine/records/record.js';
import { deleteByIds } from '../records/record-rows.js';
import type { SubjectTable } from '../records/record-store.js';
import type { Session } from '../sql/session.js';
import type { MessageRow } from '../sql/tables.js';

const CHANGING_COLUMNS = ['instance', 'progress', 'updated_at'] satisfies (keyof MessageRow)[];

export const messageTable: SubjectTable<Message> = {
  kind: 'message',

  async load(session, ids) {
    const rows = await session.run(
      session.sql
        .selectFrom('budan_messages as m')
        .innerJoin('budan_sendings as s', 's.id', 'm.sending_id')
        .selectAll('m')
        .select(['s.terms', 's.payload'])
        .where('m.id', 'in', session.dialect.list(ids)),
    );
    return new Map(rows.map((row) => [row.id, toMessage(row)]));
  },

  update: (session, updates, now) =>
    saveMessages(
      session,
      updates.map(({ after }) => after),
      now,
    ),
};

/** A finished message moves to the log, so the table that deliveries work on stays small. */
export function saveMessages(session: Session, changes: Change<Message>[], now: number): void {
  const unfinished = changes.filter(({ isDone }) => !isDone).map(({ subject }) => toRow(subject, now));
  if (unfinished.length > 0)
    session.defer(session.dialect.insert('budan_messages', unfinished, CHANGING_COLUMNS));

  const finished = changes
    .filter(({ isDone }) => isDone)
    .map(({ subject, record }) => {
      const progress = Object.assign({}, subject.progress, { finalVersion: record.version });
      const row = toRow({ ...subject, progress }, now);
      return Object.assign(row, { ending: subject.ending ?? 'confirmed', result: subject.result });
    });
  if (finished.length > 0) session.defer(session.dialect.insert('budan_message_log', finished));
  deleteByIds(
    session,
    'budan_messages',
    finished.map(({ id }) => id),
  );
}

type SummaryRow = MessageRow & { terms: string; ending?: Ending };

export function toSummary(row: SummaryRow): MessageSummary {
  const terms = JSON.parse(row.terms) as Terms;
  // JSON writes "no limit" as null.
  if (!Number.isFinite(terms.policy.maxRetries)) terms.policy.maxRetries = Infinity;
  return {
    deliveryId: row.id,
    sendingId: row.sending_id,
    id: row.message_id,
    from: row.sender,
    to: row.app,
    topic: row.topic,
    instance: row.instance,
    terms,
    progress: JSON.parse(row.progress) as Progress,
    ending: row.ending ?? null,
  };
}

export function toMessage(row: SummaryRow & { payload: string; result?: string | null }): Message {
  return Object.assign(toSummary(row), { payload: row.payload, result: row.result ?? null });
}

function toRow(message: Message, now: number): MessageRow {
  return {
    id: message.deliveryId,
    sending_id: message.sendingId,
    message_id: message.id,
    sender: message.from,
    app: message.to,
    topic: message.topic,
    instance: message.instance,
    is_call: Number(message.terms.call !== undefined),
    progress: JSON.stringify(message.progress),
    updated_at: now,
  };
}
