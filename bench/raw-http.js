// Just enough HTTP/1.1, on bare sockets. With Node's own client and server, the load would take a quarter of the machine.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Calls back with the head and the body of each request or response. All of ours state their length. */
function readMessages(socket, onMessage) {
  let text = '';
  socket.setNoDelay(true).on('data', (bytes) => {
    text += bytes.toString('latin1');
    for (let headEnd; (headEnd = text.indexOf('\r\n\r\n')) >= 0;) {
      const head = text.slice(0, headEnd);
      const end = headEnd + 4 + Number(/^content-length: (\d+)/im.exec(head)?.[1] ?? 0);
      if (text.length < end) return;
      const body = text.slice(headEnd + 4, end);
      text = text.slice(end);
      onMessage(head, body);
    }
  });
}

/** `handle` is given the path, the body, and a function that answers 200 with a body, or else with a status. */
export async function serve(handle) {
  const sockets = new Set();
  const server = createServer((socket) => {
    const answer = (body, status = 200) =>
      socket.write(
        `HTTP/1.1 ${status} -\r\nkeep-alive: timeout=60\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
    sockets.add(socket);
    socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
    readMessages(socket, (head, body) => handle(head.split(' ', 2)[1], body, answer));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Connections that are opened beforehand, each with one request at a time. */
export class Connections {
  #all = [];
  #idle = [];
  #waiting = [];

  static async open(url, count) {
    const connections = new Connections();
    for (let opened = 0; opened < count; opened++) connections.#add(new URL(url));
    // A busy Node process accepts only one connection in each turn of its event loop.
    await Promise.all(connections.#all.map(() => connections.request('GET /healthz')));
    return connections;
  }

  /** Resolves to the status. `headers` are lines, each with its ending. */
  request(methodAndPath, headers = '', body = '') {
    const text = `${methodAndPath} HTTP/1.1\r\nhost: bench\r\n${headers}content-length: ${body.length}\r\n\r\n${body}`;
    return new Promise((resolve) => {
      const send = this.#idle.shift();
      if (send) send(text, resolve);
      else this.#waiting.push([text, resolve]);
    });
  }

  close() {
    for (const socket of this.#all) socket.destroy();
  }

  #add({ port, hostname }) {
    const socket = connect(Number(port), hostname);
    let onStatus;
    const send = (text, resolve) => {
      onStatus = resolve;
      socket.write(text);
    };
    readMessages(socket, (head) => {
      onStatus(Number(head.slice(9, 12)));
      if (this.#waiting.length > 0) send(...this.#waiting.shift());
      else this.#idle.push(send);
    });
    this.#all.push(socket);
    this.#idle.push(send);
  }
}
