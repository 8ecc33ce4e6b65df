import type { Dispatcher } from 'undici';
import type { CallContext } from '../../engine/pool/call-context.js';
import { messageOf } from '../../lib/errors.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';

const MAX_ANSWER_BYTES = 64 * 1024;
const SLOW_DOWN_STATUSES = [429, 503];
const DEFAULT_SLOW_DOWN_MS = 1000;

export interface OutboundRequest {
  method: 'GET' | 'POST';
  url: string;
  headers?: Record<string, string>;
  body?: string;
  /** Only for a transcript. */
  signed?: { signedText: string; signature: string };
}

export type CallLimits = Pick<CallContext, 'deadlineAt' | 'traceparent' | 'proxy' | 'transcript'>;

export interface Response {
  status: 'answered';
  httpStatus: number;
  text: string;
  retryAfterMs?: number;
}

/** `not-sent` is certain: no byte of the request was written, and none will be. */
export interface NoResponse {
  status: 'not-sent' | 'unknown';
  message: string;
}

const utf8 = new TextDecoder();
let loaded: Dispatcher | undefined;

/** undici is slow to load, and most commands call nobody. A worker loads it before its first task. */
export async function loadHttpClient(): Promise<Dispatcher> {
  const { Agent } = await import('undici');
  return (loaded ??= new Agent({ headersTimeout: 0, bodyTimeout: 0 }));
}

/** Makes one request, once: no retry and no redirect. Never rejects, and ends by the call's deadline. */
export function send(request: OutboundRequest, call: CallLimits): Promise<Response | NoResponse> {
  return call.transcript ? sendRecorded(request, call, call.transcript) : dispatch(request, call);
}

async function sendRecorded(
  request: OutboundRequest,
  call: CallLimits,
  transcript: TranscriptEntry[],
): Promise<Response | NoResponse> {
  const { method, url, headers = {}, body = '', signed } = request;
  const head = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  const response = await dispatch(request, call);
  transcript.push({
    request: [head.join('\n'), body].filter(Boolean).join('\n\n'),
    ...signed,
    answer:
      response.status === 'answered' ? `HTTP ${response.httpStatus} ${response.text}` : response.message,
  });
  return response;
}

async function dispatch(
  { method, url, headers, body }: OutboundRequest,
  call: CallLimits,
): Promise<Response | NoResponse> {
  const agent = loaded ?? (await loadHttpClient());
  return new Promise((resolve) => {
    const { origin, pathname, search } = new URL(url);
    agent.dispatch(
      {
        origin,
        path: pathname + search,
        method,
        headers: { 'user-agent': 'budan', traceparent: call.traceparent, ...headers },
        body,
        // undici would send a GET again after a reset, and some suppliers charge by GET.
        idempotent: false,
      },
      new Exchange(call.deadlineAt - Date.now(), resolve),
    );
  });
}

/** For an answer that the protocol does not explain. */
export function unexplained({ httpStatus, text, retryAfterMs }: Response): {
  status: 'unknown';
  message: string;
  retryAfterMs?: number;
} {
  return { status: 'unknown', message: `HTTP ${httpStatus} ${text}`, retryAfterMs };
}

class Exchange implements Dispatcher.DispatchHandler {
  private readonly timer: NodeJS.Timeout;
  private readonly chunks: Buffer[] = [];
  private size = 0;
  private head: Omit<Response, 'text'> | undefined;
  /** Set when the request is about to be written to a connected socket. */
  private controller: Dispatcher.DispatchController | undefined;
  private isOver = false;
  private readonly endsAt: number;

  constructor(
    leftMs: number,
    private readonly resolve: (result: Response | NoResponse) => void,
  ) {
    this.endsAt = performance.now() + leftMs;
    this.timer = setTimeout(() => this.giveUp('timed out'), leftMs);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    const isTooLate = this.isOver || performance.now() >= this.endsAt;
    if (isTooLate || this.controller) controller.abort(new Error('timed out'));
    else this.controller = controller;
  }

  onResponseStart(_: unknown, httpStatus: number, headers: Record<string, unknown>): void {
    this.head = {
      status: 'answered',
      httpStatus,
      retryAfterMs: readRetryAfter(httpStatus, headers['retry-after']),
    };
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size > MAX_ANSWER_BYTES) this.giveUp(`the answer is longer than ${MAX_ANSWER_BYTES} bytes`);
  }

  onResponseEnd(): void {
    if (this.head) this.finish({ text: this.text(), ...this.head });
  }

  onResponseError(_: unknown, error: Error): void {
    this.fail(messageOf(error));
  }

  private giveUp(reason: string): void {
    this.fail(reason);
    this.controller?.abort(new Error(reason));
  }

  private fail(reason: string): void {
    if (this.isOver) return;
    const message = this.head ? `${reason}: HTTP ${this.head.httpStatus} ${this.text()}` : reason;
    this.finish({ status: this.controller ? 'unknown' : 'not-sent', message });
  }

  private finish(result: Response | NoResponse): void {
    this.isOver = true;
    clearTimeout(this.timer);
    this.resolve(result);
  }

  private text(): string {
    return utf8.decode(Buffer.concat(this.chunks));
  }
}

function readRetryAfter(httpStatus: number, header: unknown): number | undefined {
  if (!SLOW_DOWN_STATUSES.includes(httpStatus)) return undefined;
  if (typeof header !== 'string') return httpStatus === 429 ? DEFAULT_SLOW_DOWN_MS : undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}
