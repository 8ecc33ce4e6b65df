import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { SampleAnswer } from './samples.js';

export type Behaviour = (response: ServerResponse) => void;

export function answering({ status = 200, headers, body }: SampleAnswer): Behaviour {
  return (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
}

/** After each of these, the request may have been carried out. */
export const FAULTS: Record<string, Behaviour> = {
  'a dropped connection': (response) => response.destroy(),
  'no answer': () => undefined,
  'an answer that breaks off': (response) =>
    response.writeHead(500, { 'content-length': 99 }).write('{', () => response.destroy()),
  'HTTP 500': answering({ status: 500, body: { code: 500, message: 'internal error' } }),
  "a gateway's 502 page": answering({ status: 502, body: '<html>Bad Gateway</html>' }),
  'HTTP 504': answering({ status: 504, body: '' }),
  'a redirect': answering({ status: 307, headers: { location: '/elsewhere' }, body: '' }),
};

/** A 200 that says nothing. */
export const NONSENSE: Record<string, Behaviour> = {
  'an empty 200': answering({ body: '' }),
  'a 200 with {}': answering({ body: {} }),
  'a 200 with a maintenance page': answering({ body: '<html>系统维护中</html>' }),
};

/** Stands where the vendor would, and notes what it is sent. */
export class FaultyVendor {
  /** Each with its URL, headers and body in one text. */
  requests: string[] = [];
  private behaviour: Behaviour = answering({ body: '' });
  private readonly server = createServer((request, response) => {
    const headers = JSON.stringify({ ...request.headers, traceparent: undefined });
    text(request).then(
      (body) => {
        this.requests.push(`${request.method} ${request.url}\n${headers}\n${body}`);
        this.behaviour(response);
      },
      () => response.destroy(),
    );
  });

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  /** Forgets the requests so far. */
  play(behaviour: Behaviour): void {
    this.behaviour = behaviour;
    this.requests = [];
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
