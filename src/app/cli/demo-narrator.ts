import type { LogSink } from '../../lib/logging/logger.js';

interface LogLine {
  msg: string;
  outOrderId?: string;
  destination?: string;
  supplier?: string;
  status?: string;
  retryCount?: number;
  cause?: string;
  err?: { message: string };
}

const MAX_CAUSE_LENGTH = 70;

/** Shows the service's own log, cut down to what fits on a line. */
export const narrator: LogSink = {
  write(json) {
    const line = JSON.parse(json) as LogLine;
    if (line.msg !== 'listening')
      console.log(`${(line.outOrderId ?? line.destination ?? '').padEnd(14)} ${tell(line)}`);
  },
};

function tell({ msg, supplier, status, retryCount = 0, cause, err }: LogLine): string {
  if (msg === 'order finished')
    return `✓ ${status ?? ''}${supplier ? ` at ${supplier}` : ''}${retryCount > 0 ? ` after ${retryCount} ${retryCount > 1 ? 'retries' : 'retry'}` : ''}`;
  const detail = (cause ?? err?.message)?.slice(0, MAX_CAUSE_LENGTH);
  return `! ${supplier ? `${supplier} ` : ''}${msg}${detail ? ` (${detail})` : ''}`;
}
