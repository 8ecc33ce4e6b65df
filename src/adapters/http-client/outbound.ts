import type { CallContext } from '../../engine/pool/call-context.js';
import { charsetNamed, declaredCharset, decodeIn, requireCharset, UTF_8 } from '../../lib/http/charsets.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { Dispatchers } from './dispatchers.js';
import { Exchange, type AnswerOptions, type NoResponse, type Response } from './exchange.js';

export type { NoResponse, Response };

export interface OutboundRequest extends AnswerOptions {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  headers?: Record<string, string>;
  /** Text is sent as UTF-8. */
  body?: string | Uint8Array;
  /** It changes nothing at the vendor, so no harm is done if a proxy repeats it. */
  isReadOnly?: boolean;
  /** Only for a transcript. */
  signed?: { signedText: string; signature: string };
}

export type CallLimits = Pick<CallContext, 'deadlineAt' | 'traceparent' | 'proxy' | 'transcript'>;

let loaded: Dispatchers | undefined;

/** undici is slow to load, and most commands call nobody. A worker loads it before its first task. */
export async function loadHttpClient(): Promise<Dispatchers> {
  const undici = await import('undici');
  return (loaded ??= new Dispatchers(undici));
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
  const response = await dispatch(request, call);
  transcript.push({
    request: asText(request),
    ...request.signed,
    answer:
      response.status === 'answered' ? `HTTP ${response.httpStatus} ${response.text}` : response.message,
  });
  return response;
}

function asText({ method, url, headers, body, charset = UTF_8 }: OutboundRequest): string {
  const head = [`${method} ${url}`, ...Object.entries(headers ?? {}).map((header) => header.join(': '))];
  const text = ArrayBuffer.isView(body)
    ? decodeIn(body, declaredCharset(headers?.['content-type']) ?? charsetNamed(charset) ?? UTF_8)
    : body;
  return [head.join('\n'), text].filter(Boolean).join('\n\n');
}

async function dispatch(request: OutboundRequest, call: CallLimits): Promise<Response | NoResponse> {
  const dispatchers = loaded ?? (await loadHttpClient());
  return new Promise((resolve) => {
    const exchange = new Exchange(call.deadlineAt - Date.now(), request, resolve);
    try {
      const { method, url, headers, body, charset } = request;
      const { origin, pathname, search } = new URL(url);
      if (charset !== undefined) requireCharset(charset);
      dispatchers.for(call.proxy, request).dispatch(
        {
          origin,
          path: pathname + search,
          method,
          headers: { 'user-agent': 'budan', traceparent: call.traceparent, ...headers },
          body,
          // undici would send a GET again after a reset, and some suppliers charge by GET.
          idempotent: false,
        },
        exchange,
      );
    } catch (error) {
      exchange.onResponseError(undefined, error);
    }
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
