import type { z } from 'zod';
import { messageStates, type MessageFilter } from '../../domain/messages/filter.js';
import { historyViewOf } from '../../domain/views/fields.js';
import type { MessageDetails, MessageView } from '../../domain/views/messages.js';
import { commaSeparated, identifier, oneOrMany, truth } from '../../lib/input/fields.js';
import { InputError, NotFoundError } from '../../lib/reasons/errors.js';
import { MAX_ROWS_SEARCHED, searchWithin } from '../operations/bounded-search.js';
import type { ServiceContext } from '../operations/context.js';
import {
  querySchema,
  reasonsShownAs,
  refuseReversedRange,
  refuseUnknownName,
  type QuerySchema,
} from '../operations/selection.js';
import { messageViewOf } from './view.js';

const FIELDS = {
  deliveryId: oneOrMany(identifier).describe("budan's own ids, one for each app that a message goes to"),
  id: oneOrMany(identifier).describe("The senders' ids"),
  search: identifier.describe(
    "Text in the id, a call's description or the payload, such as a business number",
  ),
  app: identifier.describe('The addressee'),
  from: identifier,
  topic: identifier,
  instance: identifier,
  calls: truth.describe('Only recorded calls, or none of them'),
  state: commaSeparated(messageStates),
};

/** How a person selects messages. */
export const messageQuery = (zone: string): QuerySchema<typeof FIELDS> => querySchema(FIELDS, zone);
export type MessageQuery = z.output<ReturnType<typeof messageQuery>>;

/** Newest first. `before` is the last delivery id of the page before. */
export async function listMessages(
  context: ServiceContext,
  query: MessageQuery,
  limit: number,
  before?: string,
): Promise<MessageView[]> {
  const { store, config } = context;
  const filter = await messageFilterOf(context, query);
  const reach = await store.messageSearch.reach(filter, MAX_ROWS_SEARCHED, before);
  const found = await searchWithin({ reach, limit, zone: config.timezone }, (from) =>
    store.messageSearch.list({ ...filter, sentFrom: from ?? filter.sentFrom }, limit, before),
  );
  const now = await store.now();
  return found.map((stored) => messageViewOf(stored, now));
}

export async function showMessage(context: ServiceContext, query: MessageQuery): Promise<MessageDetails> {
  const { store } = context;
  const [stored, other] = await store.messageSearch.list(await messageFilterOf(context, query), 2);
  if (!stored)
    throw new NotFoundError({
      code: 'none-named',
      subject: 'message',
      name: String(query.id ?? query.deliveryId),
    });
  const { id, from, to, deliveryId } = stored.message;
  if (other && other.message.from !== from)
    throw new InputError({ code: 'message-of-two-senders', first: other.message.from, second: from, id });
  if (other) throw new InputError({ code: 'message-to-two-apps', id, first: other.message.to, second: to });

  const { payload: payloadJson, result: resultJson } = await store.messageSearch.contentOf(stored.message);
  return {
    ...messageViewOf(stored, await store.now()),
    history: (await store.history.of(deliveryId)).map(historyViewOf),
    payloadJson,
    resultJson,
  };
}

export async function messageFilterOf(
  { store, config }: ServiceContext,
  query: MessageQuery,
): Promise<MessageFilter> {
  const { app, from, topic, instance } = query;
  await refuseUnknownName('app', app, config, () => store.messageSearch.hasAny({ app }));
  await refuseUnknownName('app', from, config, () => store.messageSearch.hasAny({ from }));
  refuseReversedRange(query);
  return {
    ...{ deliveryIds: query.deliveryId, ids: query.id, from, app, topic, instance, isCall: query.calls },
    ...{ text: query.search, states: query.state, sentFrom: query.since, sentUntil: query.until },
    parkedReasons: await reasonsShownAs(query.reason, store.messageSearch),
  };
}
