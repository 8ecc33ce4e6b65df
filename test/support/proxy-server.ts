import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { afterTest } from './cleanup.ts';

/** A forward proxy that reaches only this machine. `seen` has the method and target of all that it was asked. */
export async function proxyServer({ credentials = undefined, opensTunnels = true } = {}) {
  const seen = [];
  const sockets = new Set();
  const isKnown = ({ headers }) =>
    headers['proxy-authorization'] === (credentials && `Basic ${btoa(credentials)}`);

  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    seen.push(`${method} ${url}`);
    if (!isKnown(request)) return response.writeHead(407).end('who are you?');
    delete headers['proxy-authorization'];
    const onward = forward(url, { hostname: '127.0.0.1', method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.writeHead(503).end('the vendor did not answer')));
  });
  server.on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url}`);
    const refuse = (status) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    if (!isKnown(request)) return refuse(407);
    if (!opensTunnels) return refuse(403);
    const onward = connect(Number(request.url.split(':')[1]), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, onward.removeAllListeners('error'), socket, () => undefined);
    }).on('error', () => refuse(503));
  });
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));

  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close() && sockets.forEach((socket) => socket.destroy()));
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}
