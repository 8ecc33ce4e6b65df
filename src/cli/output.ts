import { prettyFactory } from 'pino-pretty';
import stringWidth from 'string-width';
import type { LogSink } from '../logging/logger.js';
import { formatTime } from '../time/zoned-time.js';

export const EXIT = { done: 0, failed: 1, badUsage: 2, differences: 3 };

/** Readable on a terminal, JSON lines otherwise. */
export function logSinkFor(stream: typeof process.stdout | typeof process.stderr, zone: string): LogSink {
  if (!stream.isTTY) return { write: (line) => void stream.write(line) };
  const prettify = prettyFactory({
    singleLine: true,
    ignore: 'pid,hostname',
    translateTime: false,
    customPrettifiers: { time: (time) => formatTime(Number(time), zone, 'HH:mm:ss.SSS') },
  });
  return { write: (line) => void stream.write(prettify(line)) };
}

export function printReport(options: { json?: boolean }, report: unknown, asText: () => string): void {
  console.log(options.json ? JSON.stringify(report, null, 2) : asText());
}

export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, ' ')));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell))));
  const pad = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
