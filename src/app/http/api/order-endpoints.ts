import { z } from 'zod';
import { RESOLUTIONS } from '../../../domain/orders/resolution.js';
import { preview } from '../../../domain/views/fields.js';
import {
  importReport,
  missingOrders,
  orderActionReport,
  orderDetails,
  orderView,
} from '../../../domain/views/orders.js';
import { noteText } from '../../../engine/records/attribution.js';
import { identifier, oneOf, switchedOn, truth } from '../../../lib/input/fields.js';
import { InputError } from '../../../lib/reasons/errors.js';
import { listOrders, missingOrdersOf, orderQuery, showOrder } from '../../../services/orders/queries.js';
import type { OrderAction } from '../../../services/orders/selection.js';
import { OrderImport } from '../../../services/transfer/order-import.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { paging, versions } from './inputs.js';

export function orderEndpoints({ services, stopping }: AdminParts): Endpoint[] {
  const query = orderQuery(services.config.timezone);
  const resolution = oneOf(...RESOLUTIONS);
  const operations = services.orderOperations;
  const common = query.extend({ note: noteText, dryRun: switchedOn, versions });
  // A body holds the filter and the request side by side, and each is read for its own fields.
  const action = <Body extends z.output<typeof common>>(
    name: OrderAction['name'],
    summary: string,
    input: z.ZodType<Body>,
    actionOf: (body: Body) => OrderAction,
  ): Endpoint =>
    endpoint({
      ...{ method: 'POST', path: `/api/orders/${name}`, summary, input, output: orderActionReport },
      handle: (body, { caller }) => operations.act(body, actionOf(body), { ...body, actor: caller.name }),
    });

  const withNoRemedy = common.extend({
    notRefunded: switchedOn.describe('Confirms that the buyer has had neither a refund nor a new charge'),
  });
  return [
    endpoint({
      method: 'GET',
      path: '/api/orders',
      summary: 'List orders, newest first',
      input: query.extend(paging),
      output: z.array(orderView),
      handle: ({ limit, before, ...filter }) => listOrders(services, filter, limit, before),
    }),
    endpoint({
      method: 'GET',
      path: '/api/orders/missing',
      summary: 'The order numbers of a filter that its list lacks',
      input: query,
      output: missingOrders,
      handle: (filter) => missingOrdersOf(services, filter),
    }),
    endpoint({
      method: 'POST',
      path: '/api/orders/import',
      summary: "Take in the previous system's orders from the body, a CSV or xlsx file",
      file: 'upload',
      input: z.strictObject({
        platform: identifier.optional().describe('For a file that has no platform column'),
        dryRun: truth.default(false),
      }),
      output: importReport,
      handle: (request, { caller, filePath: path }) =>
        new OrderImport(services.store.orders, services.orderEngine, services.setup()).run(
          { path, name: 'the file' },
          request,
          { actor: caller.name, signal: stopping },
        ),
    }),
    endpoint({
      method: 'GET',
      path: '/api/orders/selection',
      summary: 'The ids and versions of the orders that an action would be tried on, up to 10,000',
      input: query.extend({
        action: oneOf(
          'repush',
          'park',
          'cancel',
          'resolve',
          'reverse',
          'unreverse',
          'charge-again',
          'refund',
        ),
        as: resolution.optional(),
      }),
      output: preview,
      async handle({ action: name, as, ...filter }) {
        if (name !== 'resolve') return operations.preview(filter, { name });
        if (as === undefined)
          throw new InputError({ code: 'invalid-field', field: 'as', problem: 'is required' });
        return operations.preview(filter, { name, as });
      },
    }),
    endpoint({
      method: 'GET',
      path: '/api/orders/{orderId}',
      summary: 'One order, with its history',
      input: z.strictObject({}),
      output: orderDetails,
      handle: (_, { params }) => showOrder(services, { orderId: [params.orderId ?? ''] }),
    }),
    action(
      'repush',
      'Take orders up now; the parked get a fresh deadline and budgets',
      common.extend({
        acceptPrice: switchedOn.describe(
          'Lets named orders go on that pay less than half of the listed price, or less than they cost',
        ),
      }),
      () => ({ name: 'repush' }),
    ),
    action('park', 'Stop work on orders until a person says so', common, () => ({ name: 'park' })),
    action('cancel', 'Fail waiting orders, and others if their open request fails', common, () => ({
      name: 'cancel',
    })),
    action('reverse', 'Record that a supplier took a charge back', common, () => ({ name: 'reverse' })),
    action('unreverse', 'Withdraw a reversal that was a mistake', withNoRemedy, () => ({
      name: 'unreverse',
    })),
    action('refund', 'Record that the buyer of a reversed order was refunded', common, () => ({
      name: 'refund',
    })),
    action('charge-again', 'Make one new order for a reversed one, with no callback', withNoRemedy, () => ({
      name: 'charge-again',
    })),
    action(
      'resolve',
      'Settle parked orders',
      common.extend({
        as: resolution,
        force: switchedOn,
        chargedElsewhere: switchedOn.describe(
          'Confirms that orders which no supplier took were topped up by other means',
        ),
        notRefunded: switchedOn.describe(
          'Confirms that the platform has not refunded orders that are in doubt',
        ),
      }),
      ({ as }) => ({ name: 'resolve', as }),
    ),
  ];
}
