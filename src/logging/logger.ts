import pino, { type DestinationStream, type Logger } from 'pino';
import { maskAccount, type Redactor } from './redaction.js';

export type { DestinationStream as LogSink, Logger };

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** In a log line only values can hold a secret; replacing one elsewhere would break the JSON. */
const JSON_STRING = /"((?:[^"\\]|\\.)*)"(:?)/g;

export function createLogger(level: LogLevel, redactor: () => Redactor, sink: DestinationStream): Logger {
  const redactLine = (line: string): string =>
    line.replace(JSON_STRING, (literal, text: string, colon: string) =>
      colon ? literal : `"${redactor().redact(text)}"`,
    );
  return pino(
    {
      level,
      redact: { paths: ['account', '*.account'], censor: (account) => maskAccount(String(account)) },
      hooks: { streamWrite: (line) => (redactor().findsSecretIn(line) ? redactLine(line) : line) },
    },
    sink,
  );
}
