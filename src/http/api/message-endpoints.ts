import { z } from 'zod';
import { oneOf, switchedOn } from '../../input/fields.js';
import { MESSAGE_ACTIONS } from '../../messages/filter.js';
import {
  actOnMessages,
  listMessages,
  messageQuery,
  previewMessages,
  showMessage,
} from '../../operations/messages.js';
import { noteText } from '../../retry/signature.js';
import * as answers from './answers.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { paging, versions } from './inputs.js';

const SUMMARIES = {
  resend: 'Deliver messages again, or re-push recorded calls',
  discard: 'Give messages up',
  release: 'Let any instance have the messages that are tied to one',
};

export function messageEndpoints(parts: AdminParts): Endpoint[] {
  const query = messageQuery(parts.config.timezone);
  const books = { ...parts, operator: parts.messageOperator };

  return [
    endpoint({
      method: 'GET',
      path: '/api/messages',
      summary: 'List messages and recorded calls, newest first',
      input: query.extend(paging),
      output: z.array(answers.message),
      handle: ({ limit, before, ...filter }) => listMessages(books, filter, limit, before),
    }),
    endpoint({
      method: 'GET',
      path: '/api/messages/selection',
      summary: 'The delivery ids and versions of the messages that an action would be tried on, up to 10,000',
      input: query.extend({ action: oneOf(...MESSAGE_ACTIONS) }),
      output: answers.selection,
      handle: ({ action, ...filter }) => previewMessages(books, filter, action),
    }),
    endpoint({
      method: 'GET',
      path: '/api/messages/{deliveryId}',
      summary: 'One message, with its content and history',
      input: z.strictObject({}),
      output: answers.message.extend({
        history: answers.history,
        payloadJson: z.string(),
        resultJson: z.string().nullable(),
      }),
      handle: (_, { params }) => showMessage(books, { deliveryId: [params.deliveryId ?? ''] }),
    }),
    ...MESSAGE_ACTIONS.map((action) =>
      endpoint({
        method: 'POST',
        path: `/api/messages/${action}`,
        summary: SUMMARIES[action],
        input: query.extend({ note: noteText.optional(), dryRun: switchedOn, versions }),
        output: answers.messageRulings,
        handle: ({ note, dryRun, versions, ...filter }, { caller }) =>
          actOnMessages(books, filter, action, { actor: caller.name, note, dryRun, versions }),
      }),
    ),
  ];
}
