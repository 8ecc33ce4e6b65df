// What the peers share: the same HTTP libraries as budan, and no history, log or signature.
import Fastify from 'fastify';
import { request } from 'undici';
import { TOKEN } from '../world.js';

export const [, , store, worldUrl, port, roles] = process.argv;
export const concurrency = Number(/worker=(\d+)/.exec(roles)?.[1] ?? 0);

export async function takeOrders(enqueue) {
  if (!roles.includes('intake')) return;
  const server = Fastify();
  server.post('/platforms/shop/orders', async ({ headers, body }, reply) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return reply.code(401).send();
    await enqueue(body);
    return reply.code(202).send({ outOrderId: body.outOrderId, state: 'processing' });
  });
  await server.listen({ host: '127.0.0.1', port: Number(port) });
}

export async function charge(order) {
  return (await post('/charges', order)).json();
}

export async function callBack(order, result) {
  await (await post('/callback', { type: 'order.succeeded', data: { ...order, ...result } })).dump();
}

async function post(path, body) {
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
  return (await request(worldUrl + path, { method: 'POST', headers, body: JSON.stringify(body) })).body;
}
