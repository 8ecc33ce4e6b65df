import { ADMIN_TOKEN, orderNumber } from './world.ts';

export const OPERATORS = {
  admin: {
    operators: { lead: { token: 'lead-token', access: 'full' }, support: { token: 'support-token' } },
  },
};

/** A GET without a body, and a POST with one. */
export async function api(world, path: string, body?, token = ADMIN_TOKEN) {
  const response = await fetch(`${world.service.adminUrl}/api/${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
  });
  return { status: response.status, body: await response.json() };
}

export const QUICK_TO_PARK = { quietPeriod: '1ms', retry: { callback: { maxRetries: 0 } } };

/** Under `QUICK_TO_PARK`: orders that are charged and not told, or that the supplier never saw. */
export async function parkOrders(world, serials: number[], at: 'platform' | 'supplier') {
  const party = at === 'platform' ? world.platforms.shop : world.suppliers.own;
  party.script = ({ kind }) => ({ callback: 'refuse', charge: 'drop-request' })[kind];
  await Promise.all(serials.map((serial) => world.place(orderNumber(serial))));
  for (const serial of serials) await world.until(`N${serial}`, { parked: true });
  party.script = () => undefined;
}

export async function raiseDiscrepancy(world, outOrderId: string, message = 'the supplier changed its word') {
  const { orderId, platform, receivedAt } = await world.order(outOrderId);
  await (
    await world.store()
  ).discrepancies.add({
    id: `d-${outOrderId}`,
    kind: 'status-mismatch',
    orderId,
    platform,
    outOrderId,
    amountFen: null,
    occurredAt: receivedAt,
    cause: { code: 'verbatim', text: message },
  });
}
