// A supplier of game coins. It signs the JSON body with HMAC, in both directions.
import { createHmac } from 'node:crypto';
import type { CallContext, SupplierAnswer, SupplierFactory } from 'budan';

interface Reply {
  code?: string;
  order?: { id: string; state: string; priceFen: number };
}

const STATES = new Map<unknown, SupplierAnswer>([
  ['queued', { status: 'pending' }],
  ['done', { status: 'charged' }],
  ['failed', { status: 'declined', reason: 'try-another' }],
]);

/** Only the errors of which the vendor says that nothing was charged. */
const CHARGE_ERRORS = new Map<unknown, SupplierAnswer>([
  ['no_balance', { status: 'declined', reason: 'unavailable' }],
  ['no_such_player', { status: 'declined', reason: 'final' }],
]);
const QUERY_ERRORS = new Map<unknown, SupplierAnswer>([['no_such_order', { status: 'not-found' }]]);

const sign = (body: string, key: string): string => createHmac('sha256', key).update(body).digest('hex');

const create: SupplierFactory<{ baseUrl: string }, 'key'> = (parts) => {
  const { options, secrets, acceptedSecrets, send, isSameSecret } = parts;

  async function post(
    path: string,
    fields: object,
    errors: typeof STATES,
    call: CallContext,
  ): Promise<SupplierAnswer> {
    const body = JSON.stringify(fields);
    const signature = sign(body, secrets.key);
    const headers = { 'content-type': 'application/json', 'x-signature': signature };
    const signed = { signedText: body, signature };
    const response = await send({ method: 'POST', url: options.baseUrl + path, headers, body, signed }, call);
    if (response.status !== 'answered') return response;

    // If this throws, the answer counts as unknown.
    const { code, order } = (response.httpStatus === 200 ? JSON.parse(response.text) : {}) as Reply;
    const answer = code === 'ok' ? STATES.get(order?.state) : errors.get(code);
    if (!answer) return { status: 'unknown', message: `HTTP ${response.httpStatus} ${response.text}` };
    return { ...answer, supplierOrderId: order?.id, costFen: order?.priceFen };
  }

  return {
    charge: ({ requestId, account, product, quantity, data }, call) =>
      post(
        '/topups',
        { ref: requestId, player: account, zone: data?.zone, product, quantity },
        CHARGE_ERRORS,
        call,
      ),

    query: ({ requestId }, call) => post('/topups/find', { ref: requestId }, QUERY_ERRORS, call),

    readNotification(request) {
      const [given, body] = [String(request.headers['x-signature']), request.text()];
      if (!acceptedSecrets.key.some((key) => isSameSecret(given, sign(body, key))))
        return { status: 'refused', signedText: body };
      return { status: 'authentic', requestId: request.parameters().ref ?? '', reply: 'received' };
    },
  };
};

export default create;
