import type { Logger } from './logger.js';

const QUIET_MS = 10_000;

const lastWarnings = new WeakMap<Logger, Map<string, { at: number; repeats: number }>>();

/** For what an outage repeats with every order or poll: one line in ten seconds, with the count of those left out. */
export function warnThrottled(log: Logger, fields: object, message: string): void {
  const warnings = lastWarnings.get(log) ?? new Map<string, { at: number; repeats: number }>();
  lastWarnings.set(log, warnings);
  const [last, at] = [warnings.get(message), performance.now()];
  if (last && at - last.at < QUIET_MS) {
    last.repeats++;
    return;
  }
  warnings.set(message, { at, repeats: 0 });
  log.warn(last?.repeats ? { ...fields, repeats: last.repeats } : fields, message);
}
