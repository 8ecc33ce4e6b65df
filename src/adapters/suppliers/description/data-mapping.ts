// Holds a description to the rule of `data-fields.ts`. Its fields for an order's data are the `{data.NAME}` of its charge.
import type { ChargeRequest, Supplier } from '../../../domain/orders/supplier.js';
import { fieldsFrom, IGNORE } from './data-fields.js';
import { namesSentBy } from './request.js';
import type { Description } from './schema.js';
import { declineIfUnsendable } from './unsendable.js';
import { dataPathIn } from './values.js';

type WithDataFields = Description & { dataFields: ReadonlyMap<string, string> };

export function withMappedData(supplier: Supplier, description: WithDataFields): Supplier {
  const sent = membersSentBy(description);
  const mapped = (order: ChargeRequest, isTaken: (field: string) => boolean): ChargeRequest =>
    order.data ? { ...order, data: fieldsFrom(order.data, description.dataFields, isTaken) } : order;
  const query = supplier.query?.bind(supplier);
  return {
    ...supplier,
    async charge(order, call) {
      try {
        // Cards reach no account, so they cannot reach a wrong one.
        const isTaken = (field: string): boolean => order.wantsCards === true || sent.has(field);
        return await supplier.charge(mapped(order, isTaken), call);
      } catch (error) {
        return declineIfUnsendable(error);
      }
    },
    ...(query && {
      query: async (order, call) =>
        query(
          mapped(order, () => true),
          call,
        ),
    }),
  };
}

export function* dataFieldProblems(description: WithDataFields): Iterable<string> {
  const sent = membersSentBy(description);
  for (const [name, field] of description.dataFields)
    if (field !== IGNORE && !sent.has(field))
      yield `dataFields.${name} must be ${IGNORE}, or a NAME that the charge sends as {data.NAME}`;
}

function membersSentBy(description: Description): Set<string> {
  const names = namesSentBy(description, description.charge);
  return new Set(names.flatMap((name) => dataPathIn(name)?.split('.', 1) ?? []));
}
