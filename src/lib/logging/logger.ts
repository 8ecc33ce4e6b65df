import pino, { type DestinationStream, type Logger } from 'pino';
import type { LogLevel } from './levels.js';
import { isSecretName } from './named-secrets.js';
import { HIDDEN, maskAccount, type Redactor } from './redaction.js';

export type { DestinationStream as LogSink, Logger };

const INNER_ACCOUNT = /.\{.*"account":/s;

export function createLogger(level: LogLevel, redactor: () => Redactor, sink: DestinationStream): Logger {
  return pino(
    {
      level,
      // pino's own redaction copies each line's fields, so it is left to the rare line that has an account further in.
      serializers: { account: (account) => maskAccount(String(account)) },
      hooks: {
        streamWrite: (line) =>
          redactor().mayFindSecretIn(line) || INNER_ACCOUNT.test(line) ? redactLine(line, redactor()) : line,
      },
    },
    sink,
  );
}

/** Value by value, since replacing text anywhere else would break the JSON. */
function redactLine(line: string, redactor: Redactor): string {
  let changes = 0;
  const fields = JSON.parse(line) as object;
  const redacted = JSON.stringify(fields, function (this: unknown, key, value: unknown) {
    // Headers may come as a list, in which a name stands before its value.
    const name: unknown = Array.isArray(this) ? this[Number(key) - 1] : key;
    const isSecret = typeof name === 'string' && isSecretName(name) && Boolean(value) && value !== true;
    const isInnerAccount = key === 'account' && this !== fields;
    const text = isInnerAccount ? maskAccount(String(value)) : value;
    const shown = isSecret ? HIDDEN : typeof text === 'string' ? redactor.redact(text) : text;
    if (shown !== value) changes++;
    return shown;
  });
  return changes > 0 ? `${redacted}\n` : line;
}
