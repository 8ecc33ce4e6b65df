import { z } from 'zod';
import { MESSAGE_ACTIONS } from '../../../domain/messages/filter.js';
import { preview } from '../../../domain/views/fields.js';
import { messageActionReport, messageDetails, messageView } from '../../../domain/views/messages.js';
import { noteText } from '../../../engine/records/attribution.js';
import { oneOf, switchedOn } from '../../../lib/input/fields.js';
import { listMessages, messageQuery, showMessage } from '../../../services/messages/queries.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { paging, versions } from './inputs.js';

const SUMMARIES = {
  resend: 'Deliver messages again, or re-push recorded calls',
  discard: 'Give messages up',
  release: 'Let any instance have the messages that are tied to one',
};

export function messageEndpoints({ services }: AdminParts): Endpoint[] {
  const query = messageQuery(services.config.timezone);

  return [
    endpoint({
      method: 'GET',
      path: '/api/messages',
      summary: 'List messages and recorded calls, newest first',
      input: query.extend(paging),
      output: z.array(messageView),
      handle: ({ limit, before, ...filter }) => listMessages(services, filter, limit, before),
    }),
    endpoint({
      method: 'GET',
      path: '/api/messages/selection',
      summary: 'The delivery ids and versions of the messages that an action would be tried on, up to 10,000',
      input: query.extend({ action: oneOf(...MESSAGE_ACTIONS) }),
      output: preview,
      handle: ({ action, ...filter }) => services.messageOperations.preview(filter, action),
    }),
    endpoint({
      method: 'GET',
      path: '/api/messages/{deliveryId}',
      summary: 'One message, with its content and history',
      input: z.strictObject({}),
      output: messageDetails,
      handle: (_, { params }) => showMessage(services, { deliveryId: [params.deliveryId ?? ''] }),
    }),
    ...MESSAGE_ACTIONS.map((action) =>
      endpoint({
        method: 'POST',
        path: `/api/messages/${action}`,
        summary: SUMMARIES[action],
        input: query.extend({ note: noteText.optional(), dryRun: switchedOn, versions }),
        output: messageActionReport,
        handle: ({ note, dryRun, versions, ...filter }, { caller }) =>
          services.messageOperations.act(filter, action, { actor: caller.name, note, dryRun, versions }),
      }),
    ),
  ];
}
