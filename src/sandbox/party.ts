import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { request } from 'undici';
import { messageOf } from '../lib/errors.js';
import { FORM_HEADERS, textReply, type InboundRequest, type Reply } from '../lib/http/inbound.js';
import type { Call, Fault, Script } from './faults.js';
import type { Ledger } from './ledger.js';

export interface PartyRequest extends InboundRequest {
  path: string;
}

/** A call that passed the party's checks. Answering it is what acts on it. */
export interface Exchange extends Pick<Call, 'kind' | 'subject' | 'requestId'> {
  answer(fault: Fault | undefined): Reply;
}

export interface Submission {
  path: string;
  headers: Record<string, string>;
  body: string;
}

export function formSubmission(path: string, form: Record<string, string>): Submission {
  return { path, headers: FORM_HEADERS, body: new URLSearchParams(form).toString() };
}

const ANSWER_TIMEOUT_MS = 15_000;
const GARBAGE = Buffer.concat([
  Buffer.from('<html>🙃'),
  Buffer.from([0xff, 0xfe, 0x00]),
  Buffer.alloc(1024 * 1024, '<p>网关'),
]);

/** A supplier or a platform on a loopback port. */
export abstract class Party {
  readonly calls: Call[] = [];
  script: Script = () => undefined;
  /** Sees every request, also one that fails the protocol's checks. */
  onRequest?: (request: PartyRequest) => void;
  /** By request id. */
  protected readonly firstCalls = new Map<string | undefined, Call>();
  private readonly counts = new Map<string, number>();
  protected abstract readonly role: 'platform' | 'supplier';
  private port = 0;
  private readonly server = createServer({ keepAliveTimeout: 60_000 }, (message, response) => {
    this.serve(message, response).catch((error: unknown) =>
      respond(response, textReply(400, messageOf(error))),
    );
  });

  constructor(
    readonly name: string,
    protected readonly ledger: Ledger,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Its entry in budan's configuration. */
  abstract get settings(): Record<string, unknown>;

  /** After a stop, it comes back on the same port. */
  async start(port = this.port): Promise<this> {
    await once(this.server.listen(port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
    return this;
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  /** Calls budan under this party's own path. */
  async post(
    budanUrl: string,
    { path, headers, body }: Submission,
  ): Promise<{ httpStatus: number; text: string }> {
    const url = `${budanUrl}/${this.role}s/${this.name}${path}`;
    const response = await request(url, { method: 'POST', headers, body, headersTimeout: ANSWER_TIMEOUT_MS });
    return { httpStatus: response.statusCode, text: await response.body.text() };
  }

  /** A reply at once for a request that fails the protocol's checks. */
  protected abstract receive(request: PartyRequest): Exchange | Reply;

  private async serve(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname: path, search } = new URL(message.url ?? '', this.url);
    const { headers } = message;
    const body = await buffer(message);
    const inbound = { path, headers, body, queryString: search.slice(1), wildcard: '' };
    this.onRequest?.(inbound);
    const received = this.receive(inbound);
    if ('answer' in received) await this.play(received, { headers, body: body.toString() }, response);
    else respond(response, received);
  }

  private async play(
    exchange: Exchange,
    sent: Pick<Call, 'headers' | 'body'>,
    response: ServerResponse,
  ): Promise<void> {
    const { kind, subject, requestId } = exchange;
    const nth = (this.counts.get(`${kind} ${subject}`) ?? 0) + 1;
    this.counts.set(`${kind} ${subject}`, nth);
    const call: Call = { kind, subject, requestId, nth, ...sent, at: Date.now() };
    this.calls.push(call);
    if (!this.firstCalls.has(requestId)) this.firstCalls.set(requestId, call);
    call.fault = await this.script(call);
    enact(call.fault, exchange, response);
  }
}

function enact(fault: Fault | undefined, exchange: Exchange, response: ServerResponse): void {
  if (fault === 'drop-request') response.destroy();
  else if (fault === 'server-error') respond(response, textReply(502, 'Bad Gateway'));
  else if (fault === 'slow-down')
    respond(response, { status: 429, headers: { 'retry-after': '1' }, body: '' });
  else deliver(fault, exchange.answer(fault), response);
}

function deliver(fault: Fault | undefined, reply: Reply, response: ServerResponse): void {
  if (fault === 'drop-answer') response.destroy();
  else if (fault === 'garbage') response.writeHead(200, { 'content-type': 'text/html' }).end(GARBAGE);
  else if (fault === 'endless-answer') {
    const drip = setInterval(() => response.write(' '), 20);
    response.on('close', () => clearInterval(drip));
  } else if (fault !== 'hang') respond(response, reply);
}

function respond(response: ServerResponse, { status, headers, body }: Reply): void {
  response.writeHead(status, headers).end(body);
}
