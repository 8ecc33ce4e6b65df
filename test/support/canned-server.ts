import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterTest } from './cleanup.ts';

/** A peer that gives one fixed answer, or what a function makes of the request, for answers that the sandbox has no reason to give. */
export async function cannedServer(body, status = 200, headers = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: String(await buffer(request)),
    });
    const answer = typeof body === 'function' ? body(requests.at(-1)) : body;
    const isRaw = typeof answer === 'string' || Buffer.isBuffer(answer);
    response.writeHead(status, headers).end(isRaw ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export function callOf(timeoutMs = 5000) {
  return { deadlineAt: Date.now() + timeoutMs, traceparent: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01` };
}
