import { write, writeSync } from 'node:fs';
import { hostname } from 'node:os';

const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;
/** As pino numbers it. */
const WARN_LEVEL = 40;
const RETRY_MS = { busy: 10, broken: 500 };
/** A process that is otherwise done waits this long for a reader that takes nothing. */
const PATIENCE_MS = 3000;

/**
 * Writes to a file descriptor without ever blocking or throwing. What does not fit into its buffer is dropped and counted.
 * pino's own destination throws on a full disk, and at exit retries a full pipe for ever.
 */
export class LogOutput {
  private queued: string[] = [];
  private queuedBytes = 0;
  /** The rest of the batch that is being written. */
  private batch: Buffer | undefined;
  private isWriting = false;
  private dropped = 0;
  private waitedMs = 0;

  constructor(private readonly fd: number) {}

  write(text: string): void {
    const bytes = Buffer.byteLength(text);
    if (this.queuedBytes + (this.batch?.length ?? 0) + bytes > MAX_BUFFERED_BYTES) {
      this.dropped++;
    } else {
      this.queued.push(text);
      this.queuedBytes += bytes;
    }
    if (!this.batch) this.writeBatch(this.takeBatch());
  }

  /** One last try, for a process that is exiting. Returns how many lines are lost. */
  flushSync(): number {
    const { dropped } = this;
    const unwritten = this.batch && !this.isWriting ? [this.batch] : [];
    const rest = writeWhatFits(this.fd, Buffer.concat([...unwritten, this.takeBatch()]));
    if (rest.length === 0) return 0;
    // If lines were dropped, the last of the rest only says so.
    return rest.toString().split('\n').length - 1 + Math.max(0, dropped - 1);
  }

  private takeBatch(): Buffer {
    if (this.dropped > 0) this.queued.push(droppedLine(this.dropped));
    const batch = Buffer.from(this.queued.join(''));
    this.queued = [];
    this.queuedBytes = 0;
    this.dropped = 0;
    return batch;
  }

  private writeBatch(batch: Buffer): void {
    this.batch = batch.length > 0 ? batch : undefined;
    if (!this.batch) return;
    this.isWriting = true;
    write(this.fd, batch, (error, written) => {
      this.isWriting = false;
      if (error) {
        this.retryLater(batch, error.code === 'EAGAIN');
        return;
      }
      this.waitedMs = 0;
      this.writeBatch(written < batch.length ? batch.subarray(written) : this.takeBatch());
    });
  }

  private retryLater(batch: Buffer, isBusy: boolean): void {
    const isWorthWaiting = isBusy && this.waitedMs < PATIENCE_MS;
    const delayMs = isWorthWaiting ? RETRY_MS.busy : RETRY_MS.broken;
    this.waitedMs += delayMs;
    const timer = setTimeout(() => this.writeBatch(batch), delayMs);
    if (!isWorthWaiting) timer.unref();
  }
}

/** Sends all that the process writes to the stream through a `LogOutput`: also Node's warnings, and what threads print. */
export function neverBlockOn(stream: typeof process.stdout | typeof process.stderr): void {
  // A Windows console needs Node's own stream to show Chinese.
  if (stream.isTTY && process.platform === 'win32') return;
  const output = new LogOutput(stream.fd);
  divert(stream, (text) => output.write(text));
  process.on('exit', () => {
    const lost = output.flushSync();
    if (lost > 0 && stream !== process.stderr)
      writeWhatFits(process.stderr.fd, Buffer.from(droppedLine(lost)));
  });
}

/** Hands whatever is written to the stream to `take` instead. */
export function divert(stream: NodeJS.WritableStream, take: (text: string) => void): void {
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    take(typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString());
    const callback = rest.at(-1);
    if (typeof callback === 'function') process.nextTick(callback);
    return true;
  };
}

/** Returns the rest. */
function writeWhatFits(fd: number, bytes: Buffer): Buffer {
  let rest = bytes;
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(fd, rest));
  } catch {
    // There is nowhere left to report it.
  }
  return rest;
}

function droppedLine(dropped: number): string {
  const origin = { level: WARN_LEVEL, time: Date.now(), pid: process.pid, hostname: hostname() };
  return `${JSON.stringify({ ...origin, dropped, msg: 'dropped log lines that could not be written' })}\n`;
}
