import pino, { type DestinationStream, type Logger } from 'pino';
import type { LogLevel } from './levels.js';
import { isSecretName } from './named-secrets.js';
import { HIDDEN, maskAccount, type Redactor } from './redaction.js';

export type { DestinationStream as LogSink, Logger };

export function createLogger(level: LogLevel, redactor: () => Redactor, sink: DestinationStream): Logger {
  return pino(
    {
      level,
      redact: { paths: ['account', '*.account'], censor: (account) => maskAccount(String(account)) },
      hooks: {
        streamWrite: (line) => (redactor().mayFindSecretIn(line) ? redactLine(line, redactor()) : line),
      },
    },
    sink,
  );
}

/** Value by value, since replacing text anywhere else would break the JSON. */
function redactLine(line: string, redactor: Redactor): string {
  let changes = 0;
  const fields: unknown = JSON.parse(line, function (this: unknown, key, value: unknown) {
    // Headers may come as a list, in which a name stands before its value.
    const name: unknown = Array.isArray(this) ? this[Number(key) - 1] : key;
    const isSecret = typeof name === 'string' && isSecretName(name) && Boolean(value) && value !== true;
    const shown = isSecret ? HIDDEN : typeof value === 'string' ? redactor.redact(value) : value;
    if (shown !== value) changes++;
    return shown;
  });
  return changes > 0 ? `${JSON.stringify(fields)}\n` : line;
}
