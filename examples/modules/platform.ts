// A mall that posts signed forms to /order, /query and /cancel, and refunds the buyer when it reads FAILED.
import { hash } from 'node:crypto';
import type { PlatformFactory, PlatformOutcome } from 'budan';

/** Whatever is not certain must make the mall ask again. */
const RESULTS: Record<PlatformOutcome['state'], string> = {
  processing: 'ACCEPTED',
  succeeded: 'DONE',
  failed: 'FAILED',
  conflict: 'RETRY',
  unknown: 'RETRY',
  'send-again': 'RETRY',
};

/** The action is signed too, or a query could be replayed as a cancel. */
function signedText(action: string, fields: Record<string, string>): string {
  const form = new URLSearchParams(fields);
  form.sort();
  return `${action}?${form.toString()}`;
}

const sign = (text: string, key: string): string => hash('sha256', `${text}&key=${key}`);

const create: PlatformFactory<{ callbackUrl: string }, 'key'> = (parts) => {
  const { options, secrets, acceptedSecrets, send, isSameSecret } = parts;
  return {
    read(request) {
      const { sign: given = '', ...fields } = request.parameters();
      const text = signedText(request.path, fields);
      if (!acceptedSecrets.key.some((key) => isSameSecret(given, sign(text, key)))) {
        const reply = { status: 401, body: { result: 'BAD_SIGN' } };
        return { type: 'reply', reply, problem: 'sign is missing or wrong', signedText: text };
      }

      const { no: outOrderId = '', sku, player, count, zone } = fields;
      if (request.path === '/query') return { type: 'query', outOrderId };
      if (request.path === '/cancel') return { type: 'cancel', outOrderId };
      if (request.path !== '/order') return { type: 'reply', reply: { status: 404, body: '' } };
      return { type: 'order', outOrderId, product: sku, account: player, quantity: count, data: { zone } };
    },

    answer: ({ state }, { outOrderId }) => ({ body: { no: outOrderId, result: RESULTS[state] } }),

    async notify({ outOrderId, succeeded }, call) {
      const fields = { no: outOrderId, result: succeeded ? RESULTS.succeeded : RESULTS.failed };
      const body = new URLSearchParams({
        ...fields,
        sign: sign(signedText('/result', fields), secrets.key),
      }).toString();
      const headers = { 'content-type': 'application/x-www-form-urlencoded' };
      const response = await send({ method: 'POST', url: options.callbackUrl, headers, body }, call);
      if (response.status !== 'answered') return response;
      if (response.httpStatus === 200 && response.text === 'OK') return { status: 'delivered' };
      const message = `HTTP ${response.httpStatus} ${response.text}`;
      return { status: response.httpStatus === 401 ? 'unavailable' : 'unknown', message };
    },
  };
};

export default create;
