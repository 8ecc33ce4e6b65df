import type { LogSink } from '../../lib/logging/logger.js';
import { formatTime } from '../../lib/time/zoned-time.js';

/** Readable on a terminal, JSON lines otherwise. */
export async function logSinkFor(
  stream: typeof process.stdout | typeof process.stderr,
  zone: string,
): Promise<LogSink> {
  if (!stream.isTTY) return { write: (line) => void stream.write(line) };
  const { prettyFactory } = await import('pino-pretty');
  const prettify = prettyFactory({
    singleLine: true,
    ignore: 'pid,hostname',
    translateTime: false,
    customPrettifiers: { time: (time) => formatTime(Number(time), zone, 'HH:mm:ss.SSS') },
  });
  return { write: (line) => void stream.write(prettify(line)) };
}
