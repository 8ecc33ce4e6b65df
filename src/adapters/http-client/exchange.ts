import { brotliDecompressSync, unzipSync, type ZlibOptions } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { errorCode, messageOf } from '../../lib/errors.js';
import { declaredCharset, decodeIn, UTF_8 } from '../../lib/http/charsets.js';

const MAX_ANSWER_BYTES = 64 * 1024;
const TOO_LONG = `the answer is longer than ${MAX_ANSWER_BYTES} bytes`;
const SLOW_DOWN_STATUSES = [429, 503];
const DEFAULT_SLOW_DOWN_MS = 1000;

/** By Content-Encoding. budan asks for none, but some servers compress unasked. */
const DECOMPRESSORS = new Map<string, (bytes: Buffer, options: ZlibOptions) => Buffer>([
  ['gzip', unzipSync],
  ['x-gzip', unzipSync],
  ['deflate', unzipSync],
  ['br', brotliDecompressSync],
]);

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

export interface AnswerOptions {
  /** The character set of an answer that declares none. UTF-8 if not given. */
  charset?: string;
  /** An answer whose body is too long or breaks off still counts, with what could be read of it. */
  isStatusEnough?: boolean;
}

/** Follows one request from before it is written to the end of its answer. */
export class Exchange implements Dispatcher.DispatchHandler {
  private readonly timer: NodeJS.Timeout;
  private readonly chunks: Buffer[] = [];
  private size = 0;
  private head: Omit<Response, 'text'> | undefined;
  private headers: Record<string, unknown> = {};
  /** Set when the request is about to be written to a connected socket. */
  private controller: Dispatcher.DispatchController | undefined;
  private isOver = false;
  private readonly endsAt: number;

  constructor(
    leftMs: number,
    private readonly options: AnswerOptions,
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
    this.headers = headers;
    this.head = {
      status: 'answered',
      httpStatus,
      retryAfterMs: readRetryAfter(httpStatus, headers['retry-after']),
    };
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size > MAX_ANSWER_BYTES) this.giveUp(TOO_LONG);
  }

  onResponseEnd(): void {
    if (!this.head) return;
    const { text, fault } = this.readBody();
    if (fault === undefined) this.finish({ text, ...this.head });
    else this.fail(fault);
  }

  onResponseError(_: unknown, error: unknown): void {
    this.fail(messageOf(error));
  }

  private giveUp(reason: string): void {
    this.fail(reason);
    this.controller?.abort(new Error(reason));
  }

  private fail(reason: string): void {
    if (this.isOver) return;
    const { text } = this.readBody();
    const message = this.head ? `${reason}: HTTP ${this.head.httpStatus} ${text}` : reason;
    if (this.head && this.options.isStatusEnough) this.finish({ text, ...this.head });
    else this.finish({ status: this.controller ? 'unknown' : 'not-sent', message });
  }

  private finish(result: Response | NoResponse): void {
    this.isOver = true;
    clearTimeout(this.timer);
    this.resolve(result);
  }

  private readBody(): { text: string; fault?: string } {
    const { 'content-type': contentType, 'content-encoding': encoding } = this.headers;
    const decompress = typeof encoding === 'string' && DECOMPRESSORS.get(encoding.toLowerCase());
    const received = Buffer.concat(this.chunks);
    try {
      const bytes =
        decompress && this.size > 0 ? decompress(received, { maxOutputLength: MAX_ANSWER_BYTES }) : received;
      return { text: decodeIn(bytes, declaredCharset(contentType) ?? this.options.charset ?? UTF_8) };
    } catch (error) {
      const isTooLong = errorCode(error) === 'ERR_BUFFER_TOO_LARGE';
      return { text: '', fault: isTooLong ? TOO_LONG : `the answer cannot be read: ${messageOf(error)}` };
    }
  }
}

function readRetryAfter(httpStatus: number, header: unknown): number | undefined {
  if (!SLOW_DOWN_STATUSES.includes(httpStatus)) return undefined;
  if (typeof header !== 'string') return httpStatus === 429 ? DEFAULT_SLOW_DOWN_MS : undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}
