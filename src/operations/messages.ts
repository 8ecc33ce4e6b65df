import { z } from 'zod';
import { commaSeparated, identifier, oneOrMany, truth } from '../input/fields.js';
import { InputError, NotFoundError } from '../input/input-error.js';
import {
  messageStates,
  narrowedTo,
  refuseSenselessFilter,
  type MessageAction,
  type MessageFilter,
} from '../messages/filter.js';
import type { InterventionReport, MessageIntervention, MessageOperator } from '../messages/operator.js';
import { versionOf, viewOf, type MessageView } from '../messages/view.js';
import type { HistoryEntry } from '../store/history.js';
import { timeBound } from '../time/zoned-time.js';
import { isEmpty, MAX_LISTED, previewOf, type Books, type Preview } from './context.js';

const NO_FILTER = 'give message ids, or a filter such as --app or --state';

const fieldsIn = (zone: string) => ({
  deliveryId: oneOrMany(identifier).describe("budan's own ids, one for each app that a message goes to"),
  id: oneOrMany(identifier).describe("The senders' ids"),
  app: identifier.describe('The addressee'),
  from: identifier,
  topic: identifier,
  instance: identifier,
  calls: truth.describe('Only recorded calls, or none of them'),
  state: commaSeparated(messageStates),
  reason: z.string('must be text').describe('Why they are parked, exactly'),
  since: timeBound(zone, 'start'),
  until: timeBound(zone, 'end'),
});
type Fields = ReturnType<typeof fieldsIn>;

/** How a person selects messages. */
export function messageQuery(
  zone: string,
): z.ZodObject<{ [Name in keyof Fields]: z.ZodOptional<Fields[Name]> }, z.core.$strict> {
  return z.strictObject(fieldsIn(zone)).partial();
}
export type MessageQuery = z.output<ReturnType<typeof messageQuery>>;

/** The content is JSON text, so that no reader's parser can round it. */
export type MessageStory = MessageView & {
  history: HistoryEntry[];
  payloadJson: string;
  resultJson: string | null;
};

/** Newest first. `before` is the last delivery id of the page before. */
export async function listMessages(
  books: Books,
  query: MessageQuery,
  limit: number,
  before?: string,
): Promise<MessageView[]> {
  const found = await books.store.messageSearch.list(await filterOf(books, query), limit, before);
  const now = await books.store.now();
  return found.map((stored) => viewOf(stored, now));
}

export async function showMessage(books: Books, query: MessageQuery): Promise<MessageStory> {
  const { store } = books;
  const [stored, other] = await store.messageSearch.list(await filterOf(books, query), 2);
  if (!stored) throw new NotFoundError(`there is no message ${String(query.id ?? query.deliveryId)}`);
  const { id, from, to, deliveryId } = stored.message;
  if (other && other.message.from !== from)
    throw new InputError(`${other.message.from} and ${from} both sent a message ${id}; give --from`);
  if (other) throw new InputError(`message ${id} went to ${other.message.to} and to ${to}; give --app`);

  const { payload: payloadJson, result: resultJson } = await store.messageSearch.contentOf(stored.message);
  return {
    ...viewOf(stored, await store.now()),
    history: await store.history.of(deliveryId),
    payloadJson,
    resultJson,
  };
}

/** The first of the messages that an action would be tried on. */
export async function previewMessages(
  books: Books,
  query: MessageQuery,
  action: MessageAction,
): Promise<Preview> {
  // Here `calls` only says which of two lists is shown. Nobody chose it, as one chooses `--calls`.
  if (isEmpty({ ...query, calls: undefined })) throw new InputError(NO_FILTER);
  const found: [string, number][] = [];
  for await (const page of books.store.messageSearch.pages(
    narrowedTo(action, await actionableFilterOf(books, query, action)),
    500,
  )) {
    for (const stored of page) found.push([stored.message.deliveryId, versionOf(stored)]);
    if (found.length > MAX_LISTED) break;
  }
  return previewOf(found);
}

export async function actOnMessages(
  books: Books & { operator: MessageOperator },
  query: MessageQuery,
  action: MessageAction,
  intervention: MessageIntervention,
): Promise<InterventionReport> {
  return books.operator.apply(action, await actionableFilterOf(books, query, action), intervention);
}

async function actionableFilterOf(
  books: Books,
  query: MessageQuery,
  action: MessageAction,
): Promise<MessageFilter> {
  const filter = await filterOf(books, query);
  if (action === 'release' && (filter.ids ?? filter.deliveryIds ?? filter.instance) === undefined)
    throw new InputError('give message ids, or the --instance that is gone');
  // Leaving the recorded calls out narrows nothing.
  if (isEmpty({ ...filter, isCall: filter.isCall === true || undefined })) throw new InputError(NO_FILTER);
  return filter;
}

async function filterOf({ store, config }: Books, query: MessageQuery): Promise<MessageFilter> {
  const filter: MessageFilter = {
    deliveryIds: query.deliveryId,
    ids: query.id,
    from: query.from,
    app: query.app,
    topic: query.topic,
    instance: query.instance,
    isCall: query.calls,
    states: query.state,
    parkedReason: query.reason,
    sentFrom: query.since,
    sentUntil: query.until,
  };
  await refuseSenselessFilter(filter, config, (named) => store.messageSearch.hasAny(named));
  return filter;
}
