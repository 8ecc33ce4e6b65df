import type {
  ChargeRequest,
  ListAnswer,
  ListQuery,
  Supplier,
  SupplierAnswer,
} from '../../../domain/orders/supplier.js';
import type { CallContext } from '../../../engine/pool/call-context.js';
import { send } from '../../http-client/outbound.js';
import { declineIfUnsendable } from './unsendable.js';
import { readAnswer, readBalance } from './answers.js';
import { readListPage } from './list.js';
import { requestOf } from './request.js';
import type { BalanceDescription, Description, ListDescription, OrderCallDescription } from './schema.js';

export function describedSupplier(description: Description): Supplier {
  const { charge, query, balance, list, format } = description;

  async function ask(
    kind: OrderCallDescription,
    order: ChargeRequest,
    call: CallContext,
  ): Promise<SupplierAnswer> {
    const isQuery = kind === query;
    const response = await send({ isReadOnly: isQuery, ...requestOf(description, kind, { order }) }, call);
    if (response.status !== 'answered') return response;
    return readAnswer(response, kind, { format, requestId: order.requestId, isQuery });
  }

  async function askBalance(kind: BalanceDescription, call: CallContext): Promise<number> {
    const response = await send({ isReadOnly: true, ...requestOf(description, kind) }, call);
    if (response.status !== 'answered') throw new Error(response.message);
    return readBalance(response, kind, format);
  }

  async function askForPage(kind: ListDescription, page: ListQuery, call: CallContext): Promise<ListAnswer> {
    const response = await send({ isReadOnly: true, ...requestOf(description, kind, { page }) }, call);
    return response.status === 'answered'
      ? readListPage(response, kind, format)
      : { problem: response.message };
  }

  return {
    charge: (order, call) => ask(charge, order, call).catch(declineIfUnsendable),
    ...(query && { query: (order, call) => ask(query, order, call) }),
    ...(balance && { balance: (call) => askBalance(balance, call) }),
    ...(list && { list: (page, call) => askForPage(list, page, call) }),
  };
}
