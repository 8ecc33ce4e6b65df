import { sql } from 'kysely';
import type { Message } from '../../../domain/messages/message.js';
import type { Change } from '../../../engine/records/record.js';
import type { TransactionTime } from '../../../engine/records/record-store.js';
import { deleteByIds, insertRecords } from '../records/record-rows.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { OnQueued, SharedCommits } from '../sql/shared-commits.js';
import type { MessageLogRow, SendingRow } from '../sql/tables.js';
import { messageTable, saveMessages, toMessage } from './message-rows.js';

interface SendingKey {
  from: string;
  id: string;
}

/** What is remembered of a message for good. */
export interface Sending {
  digest: string;
  recipients: string[];
}

/** Called if the sender is not known to have used the id, and again if the transaction has to start over. */
type CreateDeliveries = (time: TransactionTime) => Change<Message>[];

interface NewSending {
  sending: SendingKey & { digest: string };
  create: CreateDeliveries;
}

export interface AdmittedMessage {
  held?: Sending;
  created: Change<Message>[];
}

/** The way in for messages. Later writes go through their retry records. */
export class MessageStore {
  constructor(
    private readonly database: Database,
    private readonly commits: SharedCommits,
  ) {}

  admit(
    sending: NewSending['sending'],
    onQueued: OnQueued,
    create: CreateDeliveries,
  ): Promise<AdmittedMessage> {
    return this.commits.submit(admitAll, { sending, create }, onQueued);
  }

  /** Takes finished messages back out of the log: those for which `restart` gives a change. */
  reopen(
    deliveryIds: string[],
    restart: (message: Message, time: TransactionTime) => Change<Message>[],
  ): Promise<Change<Message>[]> {
    return this.database.transact(async (session, time) => {
      const { dialect } = session;
      const query = sql<MessageLogRow & Pick<SendingRow, 'terms' | 'payload'>>`
        select m.*, s.terms, s.payload from budan_message_log as m ${dialect.through('primary')}
        join budan_sendings as s on s.id = m.sending_id
        where m.id in ${dialect.list(deliveryIds)} order by m.id ${dialect.lockClause('wait')}`;
      const rows = await session.run(query.compile(session.sql));
      const changes = rows.flatMap((row) => restart(toMessage(row), time));
      deleteByIds(
        session,
        'budan_message_log',
        changes.map(({ record }) => record.id),
      );
      insertDeliveries(session, changes, time.now);
      return changes;
    });
  }
}

async function admitAll(
  session: Session,
  inputs: NewSending[],
  time: TransactionTime,
): Promise<AdmittedMessage[]> {
  // An id that is taken after all fails the insert. One that is not inserted must be looked up.
  const ids = inputs.map(({ sending }) => sending.id);
  const known = session.isOptimistic ? new Map<string, Sending>() : await findAll(session, ids);
  const rows: SendingRow[] = [];
  const results = inputs.map(({ sending, create }): AdmittedMessage => {
    const held = known.get(keyOf(sending));
    const created = held ? [] : create(time);
    const first = created[0]?.subject;
    if (!first && !held && session.isOptimistic) throw new Error('the message may be a repeat');
    if (!first) return { held, created };

    const recipients = created.map(({ subject }) => subject.to);
    known.set(keyOf(sending), { digest: sending.digest, recipients });
    rows.push({
      id: first.sendingId,
      message_id: sending.id,
      sender: sending.from,
      digest: sending.digest,
      recipients: JSON.stringify(recipients),
      terms: JSON.stringify(first.terms),
      payload: first.payload,
    });
    return { created };
  });

  // In one order on every node, so that two who race for the same ids do not deadlock.
  rows.sort((a, b) => (a.message_id < b.message_id ? -1 : 1));
  if (rows.length > 0) session.defer(session.dialect.insert('budan_sendings', rows));
  insertDeliveries(
    session,
    results.flatMap(({ created }) => created),
    time.now,
  );
  return results;
}

function insertDeliveries(session: Session, changes: Change<Message>[], now: number): void {
  saveMessages(session, changes, now);
  insertRecords(session, messageTable.kind, changes, now);
}

async function findAll(session: Session, ids: string[]): Promise<Map<string, Sending>> {
  const rows = await session.run(
    session.sql
      .selectFrom('budan_sendings')
      .select(['sender as from', 'message_id as id', 'digest', 'recipients'])
      .where('message_id', 'in', session.dialect.list(ids)),
  );
  return new Map(
    rows.map((row) => [
      keyOf(row),
      { digest: row.digest, recipients: JSON.parse(row.recipients) as string[] },
    ]),
  );
}

function keyOf({ from, id }: SendingKey): string {
  return `${from} ${id}`;
}
