import { supplierSettings, supplierTypeOf } from '#src/adapters/suppliers/supplier-types.js';
import { callOf, cannedServer } from './canned-server.ts';

export const REQUEST = {
  requestId: 'ORDER0001',
  platform: 'shop',
  outOrderId: 'N1',
  product: 'P50',
  account: '13800000000',
  quantity: 1,
  faceValueFen: 5000,
};

export function connect(written, baseUrl) {
  const settings = supplierSettings.parse({ ...written, baseUrl });
  return supplierTypeOf(settings).connect(settings);
}

/** Makes one call of an adapter to a peer that gives this answer. `order` changes the request. */
export async function ask({ order = {}, ...written }, method, ...answer) {
  const { url, requests } = await cannedServer(...answer);
  const { status, reason, ...details } = await connect(written, url)[method](
    { ...REQUEST, ...order },
    callOf(),
  );
  return { reading: reason ?? status, ...details, requests };
}

/** Gives a notification to an adapter's handler. */
export async function notify(written, body, headers = {}) {
  const settings = supplierSettings.parse({ baseUrl: 'http://127.0.0.1:1', ...written });
  const taken = [];
  const onNotification = async (notification) => taken.push(notification) > 0;
  const [handler] = supplierTypeOf(settings).notifications(settings, { onNotification });
  return {
    ...(await handler.handle({ headers, body: Buffer.from(body), queryString: '', wildcard: '' })),
    taken,
  };
}
