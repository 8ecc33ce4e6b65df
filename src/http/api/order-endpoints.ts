import { z } from 'zod';
import { oneOf, switchedOn } from '../../input/fields.js';
import { InputError } from '../../input/input-error.js';
import { actOnOrders, listOrders, orderQuery, previewOrders, showOrder } from '../../operations/orders.js';
import { RESOLUTIONS } from '../../orders/interventions.js';
import { noteText } from '../../retry/signature.js';
import * as answers from './answers.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { paging, versions } from './inputs.js';

const SUMMARIES = {
  park: 'Stop work on orders until a person says so',
  cancel: 'Fail orders of which nothing can be charged',
};

export function orderEndpoints(parts: AdminParts): Endpoint[] {
  const query = orderQuery(parts.config.timezone);
  const intervention = query.extend({ note: noteText, dryRun: switchedOn, versions });
  const resolution = oneOf(...RESOLUTIONS);
  const books = { ...parts, operator: parts.orderOperator };

  return [
    endpoint({
      method: 'GET',
      path: '/api/orders',
      summary: 'List orders, newest first',
      input: query.extend(paging),
      output: z.array(answers.order),
      handle: ({ limit, before, ...filter }) => listOrders(books, filter, limit, before),
    }),
    endpoint({
      method: 'GET',
      path: '/api/orders/selection',
      summary: 'The ids and versions of the orders that an action would be tried on, up to 10,000',
      input: query.extend({
        action: oneOf('repush', 'park', 'cancel', 'resolve'),
        as: resolution.optional(),
      }),
      output: answers.selection,
      async handle({ action: name, as, ...filter }) {
        if (name !== 'resolve') return previewOrders(books, filter, { name });
        if (as === undefined) throw new InputError('as is required');
        return previewOrders(books, filter, { name, as });
      },
    }),
    endpoint({
      method: 'GET',
      path: '/api/orders/{orderId}',
      summary: 'One order, with its history',
      input: z.strictObject({}),
      output: answers.order.extend({ history: answers.history }),
      handle: (_, { params }) => showOrder(books, { orderId: [params.orderId ?? ''] }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/orders/repush',
      summary: 'Take orders up now; the parked get a fresh deadline and budgets',
      input: intervention.extend({
        acceptPrice: switchedOn.describe(
          'Lets named orders go on that pay less than half of the listed price',
        ),
      }),
      output: answers.orderRulings,
      handle: ({ note, dryRun, acceptPrice, versions, ...filter }, { caller }) =>
        actOnOrders(
          books,
          filter,
          { name: 'repush' },
          { actor: caller.name, note, dryRun, acceptPrice, versions },
        ),
    }),
    ...(['park', 'cancel'] as const).map((name) =>
      endpoint({
        method: 'POST',
        path: `/api/orders/${name}`,
        summary: SUMMARIES[name],
        input: intervention,
        output: answers.orderRulings,
        handle: ({ note, dryRun, versions, ...filter }, { caller }) =>
          actOnOrders(books, filter, { name }, { actor: caller.name, note, dryRun, versions }),
      }),
    ),
    endpoint({
      method: 'POST',
      path: '/api/orders/resolve',
      summary: 'Settle parked orders',
      input: intervention.extend({
        as: resolution,
        force: switchedOn,
        chargedElsewhere: switchedOn.describe(
          'Confirms that orders which no supplier took were topped up by other means',
        ),
        notRefunded: switchedOn.describe(
          'Confirms that the platform has not refunded orders that are in doubt',
        ),
      }),
      output: answers.orderRulings,
      handle: ({ as, note, dryRun, force, chargedElsewhere, notRefunded, versions, ...filter }, { caller }) =>
        actOnOrders(
          books,
          filter,
          { name: 'resolve', as },
          { actor: caller.name, note, dryRun, force, chargedElsewhere, notRefunded, versions },
        ),
    }),
  ];
}
